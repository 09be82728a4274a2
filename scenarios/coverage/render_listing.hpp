#pragma once

#include <string>
#include <string_view>

#include "coverage/summary.hpp"

namespace heddle::detail {

/// The text of a file as HTML, with its points marked beside their lines. The mark of a point that
/// was never reached has the id "`id`-N", where N is its index among the file's points.
std::string listing_html(const FileCoverage& file, std::string_view id);

}  // namespace heddle::detail
