// What broke, in words.
#pragma once

#include <string>
#include <string_view>

#include "format/trace.hpp"

namespace heddle::detail {

/// "order.yaml:5 (queue.cpp:55)", or as much of that as is known.
std::string location_text(const SourceLocation& at);

/// Where the place belongs in what a culprit is doing: before who holds what.
std::size_t end_of_action(std::string_view doing);

/// The failure's message, with the tasks that it is about and the faults that it needs.
std::string full_message(const Trace& trace);

/// The clients' calls, for a failure of linearizability: all of them, or the last few.
std::string calls_text(const Trace& trace, bool whole);

}  // namespace heddle::detail
