// Small pieces of the coverage page.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace heddle::detail {

/// `text` for an element or a quoted attribute. Control characters other than tabs, and bytes that
/// are not UTF-8, are written as escapes.
std::string html_text(std::string_view text);

/// "12,345"
std::string grouped_digits(std::uint64_t number);
/// "1 run", "12,345 runs" or "never".
std::string runs_or_never(std::uint64_t runs);

}  // namespace heddle::detail
