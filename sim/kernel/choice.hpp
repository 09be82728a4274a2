// A run is a pure function of its choices.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <heddle/detail/object.hpp>
#include <optional>
#include <span>
#include <string_view>

#include "base/rng.hpp"
#include "kernel/fault_id.hpp"

namespace heddle::detail {

/// Counts a run's tasks in order of creation, from 0.
using TaskId = std::uint32_t;

/// For all but `step`, the value 0 is the simplest outcome, and shrinking moves towards it.
enum class ChoiceKind : std::uint8_t {
  step,      ///< Which task takes the next step.
  value,     ///< A number that the test asked for.
  waiter,    ///< Which of several waiting tasks goes on.
  spurious,  ///< Whether a wait or a weak compare-exchange ends for no reason.
  // A value from a generator: its seed, its size, and then which shrink to take at each level,
  // from 1, until a 0.
  draw_seed,
  draw_size,
  draw_path,
  stall,  ///< For how many microseconds a task is held up. It is recorded only if it is.
  fault,  ///< Whether any other fault strikes, and how hard.
  /// Which of a task's actions comes next, from 1; 0 ends them. The task's choices up to its next
  /// action belong to this one, and the shrinker drops them together.
  action,
  /// Which older store an operation on an atomic reads or follows, from 1 for the newest. It is
  /// recorded only if that is not the latest.
  stale,
};

/// As stored in traces, in the order of `ChoiceKind`.
inline constexpr auto choice_kind_names = std::to_array<std::string_view>(
    {"step", "value", "waiter", "spurious", "draw_seed", "draw_size", "draw_path", "stall", "fault",
     "action", "stale"});

/// Whether a 0 of this kind goes unrecorded. Such a choice belongs to a step of its task.
constexpr bool is_sparse(ChoiceKind kind) {
  return kind == ChoiceKind::stall || kind == ChoiceKind::stale;
}

constexpr bool is_fault(ChoiceKind kind) {
  return kind == ChoiceKind::spurious || kind == ChoiceKind::fault || is_sparse(kind);
}

/// An opportunity for a fault to strike.
struct FaultOffer {
  FaultId fault;
  std::optional<double> chance;  ///< Empty to let the strategy vary it from run to run.
  /// What a sampler is to answer, for a caller that has drawn it with `Strategy::sampling_rng`.
  std::optional<std::uint64_t> drawn{};
};

/// How the task of a step came to run.
enum class Switch : std::uint8_t {
  none,       ///< It simply went on.
  forced,     ///< The task before it blocked or ended.
  offered,    ///< The task before it yielded.
  preempted,  ///< The task before it could have gone on.
};

inline constexpr auto switch_names =
    std::to_array<std::string_view>({"none", "forced", "offered", "preempted"});

struct Choice {
  ChoiceKind kind = ChoiceKind::step;
  Op op = Op::start;           ///< Steps only.
  Switch how = Switch::none;   ///< Steps only.
  std::uint8_t fault_tag = 0;  ///< `fault.tag()`, kept here for the digest.
  TaskId task = 0;             ///< Who steps, or who asked.
  std::uint64_t value = 0;     ///< For a step, the id of its object.
  std::uint64_t bound = 0;     ///< The largest value allowed; for a step, the highest task id.
  FaultId fault{};             ///< Faults only.

  void set_fault(FaultId id) {
    fault = id;
    fault_tag = id.tag();
  }
  friend bool operator==(const Choice&, const Choice&) = default;
};

/// Folds choices through the generator's mixer. Equal runs have equal digests on any machine.
struct ChoiceDigest {
  void add(std::span<const Choice> choices) {
    // Choices go alternately into two chains, so that no multiplication waits for the one before
    // it.
    auto [older, newer] = state;
#pragma GCC unroll 2
    for (const Choice& choice : choices) {
      // In the order of the members, which makes it one load.
      const std::uint64_t head = std::uint64_t{static_cast<std::uint8_t>(choice.kind)} |
                                 std::uint64_t{static_cast<std::uint8_t>(choice.op)} << 8 |
                                 std::uint64_t{static_cast<std::uint8_t>(choice.how)} << 16 |
                                 std::uint64_t{choice.fault_tag} << 24 |
                                 std::uint64_t{choice.task} << 32;
      older = std::exchange(
          newer, (std::rotl(older, 23) ^ (head + choice.value * golden_gamma)) * golden_gamma);
    }
    state = {older, newer};
    count += choices.size();
  }

  friend bool operator==(const ChoiceDigest&, const ChoiceDigest&) = default;

  std::array<std::uint64_t, 2> state{};
  std::uint64_t count = 0;
};

inline std::uint64_t count_steps(std::span<const Choice> choices) {
  return static_cast<std::uint64_t>(std::ranges::count(choices, ChoiceKind::step, &Choice::kind));
}

inline std::uint64_t count_preemptions(std::span<const Choice> choices) {
  std::uint64_t count = 0;
  for (const Choice& choice : choices) count += choice.how == Switch::preempted ? 1 : 0;
  return count;
}

}  // namespace heddle::detail
