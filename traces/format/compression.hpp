// Bytes as short text: raw DEFLATE (RFC 1951), in base64.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace heddle::detail {

std::string compress_to_text(std::string_view bytes);

/// Nothing unless `text` holds exactly `size` bytes. It never unpacks more than that.
std::optional<std::string> decompress_text(std::string_view text, std::size_t size);

}  // namespace heddle::detail
