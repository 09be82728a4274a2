#pragma once

#include <string>

namespace heddle::detail {

/// The bytes of a text file as UTF-8, with no byte order mark and `\n` at the ends of lines. They
/// are UTF-8 unless a mark says UTF-16. Throws `InputError`, naming `file` and the line.
std::string decode_text(std::string bytes, const std::string& file);

}  // namespace heddle::detail
