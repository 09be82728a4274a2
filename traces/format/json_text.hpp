#pragma once

#include <string>
#include <string_view>

namespace heddle::detail {

/// `text` as a JSON string. Bytes that are not UTF-8 become U+FFFD.
std::string json_string(std::string_view text);

/// `text` itself, with that same mending.
std::string valid_utf8(std::string_view text);

}  // namespace heddle::detail
