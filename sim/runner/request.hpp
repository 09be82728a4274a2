// All that passes between a search and one of its runs: a request, and a result.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <variant>

#include "kernel/journal.hpp"
#include "kernel/outcome.hpp"
#include "kernel/variable_finder.hpp"
#include "strategies/path_follower.hpp"
#include "strategies/plan.hpp"
#include "strategies/profile.hpp"
#include "strategies/replay.hpp"
#include "strategies/variation.hpp"

namespace heddle::detail {

/// The choices and the journal of a longer run would take gigabytes. If it fails, it is reported
/// without a trace.
inline constexpr std::uint64_t longest_recorded_run = 4'000'000;

enum class SamplerKind : std::uint8_t { random, pilot, pct, pos, surw, hold_back };

/// A run whose choices all follow from a seed.
struct SampledRun {
  SamplerKind sampler = SamplerKind::random;
  std::uint64_t seed = 0;
  std::uint64_t expected_steps = 0;
  const Profile* profile = nullptr;         ///< For all samplers but `random` and `pilot`.
  const Plan* pinned = nullptr;             ///< If not null, its values are kept.
  std::uint64_t random_after = UINT64_MAX;  ///< From this step on, the run is a random walk.
  bool may_forget_choices = false;
  PowerPoints expected_points{};
  const RunChanges* changes = nullptr;  ///< With these, it needs a profile.
  /// If set, the outcome has the features from this position on.
  std::optional<std::uint32_t> features_from{};
};

/// A run that makes exactly these choices, and the simplest ones when they run out.
struct ReplayedRun {
  std::span<const Choice> choices;
  std::span<const TaskLabel> tasks;     ///< Those of the recorded run, where known.
  VariableFinder* variables = nullptr;  ///< For a report.
};

/// A run that follows a plan as far as it fits.
struct GuidedRun {
  const Plan* plan;
  std::uint64_t most_steps = UINT64_MAX;
};

/// A run of an exhaustive search.
struct ExhaustiveRun {
  std::span<const PathNode> path;
  std::optional<std::uint64_t> preemption_bound;
  Rng rng;
};

/// How much a run writes down.
enum class Detail : std::uint8_t {
  choices,
  journal,  ///< Enough to compare two runs.
  report,   ///< The journal with backtraces and plots, and the program's output.
};

/// An upper bound of the memory in which heddle keeps and sends the record of a run.
inline std::uint64_t bytes_of_record(std::uint64_t steps, Detail detail) {
  return std::min(steps, longest_recorded_run) * (detail == Detail::choices ? 128 : 1024);
}

/// What it points to need live only until the run returns.
struct Request {
  std::variant<SampledRun, ReplayedRun, GuidedRun, ExhaustiveRun> choices;
  Detail detail = Detail::choices;
  const Boot* boot = &first_boot;  ///< Only `RecoveryRunner` sets it.
  bool keeps_output = false;       ///< Of a whole program, whatever the detail.
};

struct RunResult {
  // Not defaulted, or each would first be cleared whole, which slows a small run by a tenth.
  RunResult() {}

  Outcome outcome;
  std::optional<Journal> journal;        ///< Unless only choices were asked for.
  std::optional<Divergence> divergence;  ///< If a replayed run did not fit.
  // A run that took its process down has neither of these.
  std::optional<Profile> profile;          ///< Of a pilot.
  std::optional<Exploration> exploration;  ///< Of a run of an exhaustive search.
};

}  // namespace heddle::detail
