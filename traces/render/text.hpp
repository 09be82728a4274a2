// A trace as text for a terminal.
#pragma once

#include <set>
#include <string>

#include "format/trace.hpp"
#include "render/failure_text.hpp"

namespace heddle::detail {

/// Which events a story has.
struct StoryFilter {
  /// From the first event to the last, and the passing run too. Otherwise only the last few that
  /// matter.
  bool whole = false;
  bool details = false;           ///< Also the reads of the clock, and inner locks.
  std::set<std::string> tasks{};  ///< Only these, if there are any.
};

/// "two jobs leave in order  (order.yaml, defect=lifo)"
std::string title_of(const Origin& origin);

/// What broke, and how it was found.
std::string render_summary(const Trace& trace);
/// The events. Backtraces and output follow.
std::string render_steps(const Trace& trace, const StoryFilter& filter);
/// The summary, and then the steps.
std::string render_story(const Trace& trace, const StoryFilter& filter);

/// "seed 7, run 12; shrunk from 31 steps to 4, with 0 preemptions".
std::string provenance(const Trace& trace);

}  // namespace heddle::detail
