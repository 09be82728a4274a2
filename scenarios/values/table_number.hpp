#pragma once

#include <string>

namespace heddle::detail {

/// A cell that begins with a number in a spreadsheet's notation, such as `1.234,5` or `2,5 h`, with
/// that number in the plain one. Any other cell comes back as it is. `separator` is the table's.
/// Throws `BadValue` if a mark could be a decimal one or stand between thousands.
std::string with_plain_number(const std::string& cell, char separator);

}  // namespace heddle::detail
