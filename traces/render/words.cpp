#include "render/words.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/locale/utf.hpp>

namespace heddle::detail {
namespace {

/// The length of the character that `text` starts with. 0 for a control character, or a byte that
/// is not UTF-8.
std::size_t printable_length(std::string_view text) {
  namespace utf = boost::locale::utf;
  auto rest = text.begin();
  const utf::code_point letter = utf::utf_traits<char>::decode(rest, text.end());
  if (letter == utf::illegal || letter == utf::incomplete || letter < ' ' || letter == '\x7f')
    return 0;
  return static_cast<std::size_t>(rest - text.begin());
}

}  // namespace

std::string counted(std::uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string printable(std::string_view text) {
  std::string shown;
  while (!text.empty()) {
    const std::size_t length = printable_length(text);
    if (length != 0) {
      shown += text.substr(0, length);
    } else if (text.front() == '\n') {
      shown += "\\n";
    } else {
      shown += fmt::format("\\x{:02x}", static_cast<unsigned char>(text.front()));
    }
    text.remove_prefix(std::max<std::size_t>(length, 1));
  }
  return shown;
}

std::string indented(std::string_view text, std::size_t spaces) {
  std::string shown;
  for (std::size_t end = text.find('\n'); end != std::string_view::npos; end = text.find('\n')) {
    shown += printable(text.substr(0, end)) + '\n' + std::string(spaces, ' ');
    text.remove_prefix(end + 1);
  }
  return shown + printable(text);
}

std::string shell_word(std::string_view text) {
  constexpr std::string_view harmless =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=.,/:@%";
  if (!text.empty() && text.find_first_not_of(harmless) == std::string_view::npos) {
    return std::string(text);
  }
  const bool escapes = printable(text) != text;
  std::string word = escapes ? "$'" : "'";
  for (const char letter : text) {
    if (letter == '\'') {
      word += escapes ? "\\'" : "'\\''";
    } else if (escapes && letter == '\\') {
      word += "\\\\";
    } else {
      word += letter;
    }
  }
  return printable(word + '\'');
}

std::string_view trimmed(std::string_view text) {
  for (std::size_t before = 0; before != text.size();) {
    before = text.size();
    for (const std::string_view blank : {" ", "\t", "\r", "\n", "\u00a0"}) {
      while (text.starts_with(blank)) text.remove_prefix(blank.size());
      while (text.ends_with(blank)) text.remove_suffix(blank.size());
    }
  }
  return text;
}

std::size_t width_of(std::string_view text) {
  return static_cast<std::size_t>(
      std::ranges::count_if(text, [](char byte) { return (byte & 0xc0) != 0x80; }));
}

std::string padded(std::string_view text, std::size_t width) {
  return std::string(text) + std::string(width - std::min(width, width_of(text)), ' ');
}

}  // namespace heddle::detail
