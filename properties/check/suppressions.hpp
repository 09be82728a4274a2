#pragma once

#include <string>
#include <vector>

#include "record/symbolizer.hpp"

namespace heddle::detail {

/// The patterns in a file of suppressions; none for an empty path. Throws `InputError`.
std::vector<std::string> read_suppressions(const std::string& path);

/// Whether the frame's function or file matches one of `patterns`, or a shipped one.
bool is_suppressed(const SourceFrame& frame, const std::vector<std::string>& patterns);

}  // namespace heddle::detail
