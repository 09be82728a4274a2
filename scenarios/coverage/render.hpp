#pragma once

#include <string>

#include "coverage/summary.hpp"

namespace heddle::detail {

/// In both, what was never reached comes first.
std::string coverage_json(const CoverageSummary& summary);
/// One page that needs no other file.
std::string coverage_html(const CoverageSummary& summary);

}  // namespace heddle::detail
