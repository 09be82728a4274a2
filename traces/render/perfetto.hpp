// A trace for Perfetto, in Chrome's JSON trace event format.
#pragma once

#include <string>

#include "format/trace.hpp"

namespace heddle::detail {

std::string render_perfetto(const Trace& trace);

}  // namespace heddle::detail
