#pragma once

#include <filesystem>

#include "format/trace.hpp"

namespace heddle::detail {

/// A file name that is readable, harmless whatever the trace's name holds, and the same when the
/// same thing fails the same way again.
std::filesystem::path trace_file_name(const Trace& trace);

}  // namespace heddle::detail
