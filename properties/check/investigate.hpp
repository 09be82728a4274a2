// From a program to a report: saved failures, search, shrink, record, save. Every front door comes
// through here.
#pragma once

#include <functional>
#include <heddle/check.hpp>
#include <span>
#include <string>
#include <vector>

#include "format/trace.hpp"
#include "runner/runner.hpp"
#include "search/reach_counts.hpp"
#include "shrink/shrinker.hpp"
#include "supervision/supervisor_link.hpp"

namespace heddle::detail {

inline constexpr const char* unrepeatable =
    "not deterministic: a failure did not happen again with the same choices";

/// The working folder of the command that started a plain program. A script may have left it.
inline constexpr const char* command_folder_variable = "HEDDLE_COMMAND_FOLDER";

struct Subject {
  Runner& runner;
  Origin origin;
  /// The words that replay a trace of it: those before the trace's path, and those after.
  std::string replay_prefix;
  std::string replay_suffix{};
  /// Gives `Trace::plain_scenario`, for a scenario that explores.
  std::function<std::string(std::span<const ExploredStep>)> retell{};
  /// Whether every run of the search measures its ranges, for a report of coverage.
  bool measures_ranges = false;
  /// If not null, it may want to know how the search is getting on.
  SupervisorLink* supervisor = nullptr;
  bool expects_failure = false;
  /// It gets one run if that offers no choice.
  bool is_test = false;
};

struct Investigation {
  Report report;
  /// A kept trace could not be read, or a new one could not be saved.
  std::vector<std::string> errors;
  ReachCounts reach{};
  bool is_interim = false;  ///< The search goes on, or its failure is still being shrunk.
};

/// A run that hangs or eats memory takes seconds to stop, so it is not shrunk.
inline bool is_slow_to_repeat(const Outcome& failure) {
  return failure.property == "hang" || failure.over_limit;
}

/// Such a run has kept no choices. Its trace says only what failed, and is not saved.
inline bool is_too_long_to_trace(const Outcome& failure) { return failure.forgotten.count != 0; }

/// The trace of the simplest run that fails like `found`; nothing if that cannot be repeated.
/// `before_shrinking` gets the trace of `found` itself.
std::optional<Trace> explain(const Subject& subject, const Outcome& found,
                             std::uint64_t shrink_runs, const SameBug& is_same_bug = {},
                             const std::function<void(Trace)>& before_shrinking = {});

/// The saved failures that can be made to happen again: all, or only the first.
std::vector<Outcome> retry_saved_failures(const Subject& subject, const Options& options, bool all,
                                          std::vector<std::string>& errors);

Investigation investigate(const Subject& subject, const Options& options);

/// Runs `trace`, read from `path`, again. A run that does not fit it is inconclusive, unless `near`
/// makes the trace a hint.
Report replay(const Subject& subject, const Trace& trace, const std::string& path, bool near);

}  // namespace heddle::detail
