// The lines that stand for choices, events and the points of a plot, in both formats.
#pragma once

#include <functional>
#include <string>

#include "format/trace.hpp"

namespace heddle::detail {

std::string choice_line(const Choice& choice);
/// `key` is "event" or "passing_event".
std::string event_line(std::string_view key, const TraceEvent& event);

using LineSink = std::function<void(const std::string& line)>;

// Format 2: each line holds many rows, as columns.
void write_choice_columns(const Trace& trace, const LineSink& add);
void write_event_columns(const Trace& trace, const LineSink& add);
void write_point_columns(const Plot& plot, const LineSink& add);

}  // namespace heddle::detail
