#include "render/words.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace heddle::detail {
namespace {

bool is_control(char letter) {
  return static_cast<unsigned char>(letter) < ' ' || letter == '\x7f';
}

}  // namespace

std::string counted(std::uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string printable(std::string_view text) {
  std::string shown;
  for (const char letter : text) {
    if (letter == '\n') {
      shown += "\\n";
    } else if (is_control(letter)) {
      shown += fmt::format("\\x{:02x}", static_cast<int>(letter));
    } else {
      shown += letter;
    }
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
  const bool escapes = std::ranges::any_of(text, is_control);
  std::string word = escapes ? "$'" : "'";
  for (const char letter : text) {
    if (letter == '\'') {
      word += escapes ? "\\'" : "'\\''";
    } else if (escapes && letter == '\\') {
      word += "\\\\";
    } else {
      word += printable({&letter, 1});
    }
  }
  return word + '\'';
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
