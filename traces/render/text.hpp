// A trace as text for a terminal.
#pragma once

#include <string>

#include "format/trace.hpp"

namespace heddle::detail {

/// "two jobs leave in order  (order.yaml, defect=lifo)"
std::string title_of(const Origin& origin);

/// The failure's message, with a line for each task that it is about.
std::string full_message(const Trace& trace);

/// What broke, and how it was found.
std::string render_summary(const Trace& trace);
/// The events: the last few that matter, or all of them. Backtraces and output follow.
std::string render_steps(const Trace& trace, bool every_event);
/// The summary, and then the steps.
std::string render_story(const Trace& trace, bool every_event);

/// "seed 7, run 12; shrunk from 31 steps to 4, with 0 preemptions".
std::string provenance(const Trace& trace);

}  // namespace heddle::detail
