// Small pieces of text, written the same way everywhere.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/duration_text.hpp"

namespace heddle::detail {

/// A count with its noun: "1 step", "2 steps".
std::string counted(std::uint64_t count, std::string_view noun);

/// For a terminal: control characters, line breaks among them, and bytes that are not UTF-8 are
/// written as escapes.
std::string printable(std::string_view text);

/// Escapes control characters, but keeps line breaks and indents each line after the first.
std::string indented(std::string_view text, std::size_t spaces);

/// Quotes `text` as one word of a shell command.
std::string shell_word(std::string_view text);

/// `text` without the blanks at its ends, no-break spaces among them.
std::string_view trimmed(std::string_view text);

/// The number of characters, as opposed to bytes.
std::size_t width_of(std::string_view text);

/// `text`, followed by enough spaces to fill `width`.
std::string padded(std::string_view text, std::size_t width);

}  // namespace heddle::detail
