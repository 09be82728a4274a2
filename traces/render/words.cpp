#include "render/words.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace heddle::detail {
namespace {

bool is_control(char letter) {
  return static_cast<unsigned char>(letter) < ' ' || letter == '\x7f';
}

/// `span` in `unit`, with no trailing zeros.
std::string decimal(std::uint64_t span, std::uint64_t unit) {
  std::string fraction = std::to_string(unit + span % unit).substr(1);
  fraction.erase(fraction.find_last_not_of('0') + 1);
  return std::to_string(span / unit) + (fraction.empty() ? "" : "." + fraction);
}

}  // namespace

std::string duration_text(Nanos span) {
  constexpr std::uint64_t second = 1'000'000'000;
  std::string text = span < 0 ? "-" : "";
  std::uint64_t rest =
      span < 0 ? -static_cast<std::uint64_t>(span) : static_cast<std::uint64_t>(span);
  if (rest == 0) return "0s";
  if (rest < 1'000) return text + std::to_string(rest) + "ns";
  if (rest < 1'000'000) return text + decimal(rest, 1'000) + "us";
  if (rest < second) return text + decimal(rest, 1'000'000) + "ms";
  for (const auto& [unit, letter] :
       std::array{std::pair{3600 * second, 'h'}, std::pair{60 * second, 'm'}}) {
    if (rest >= unit) text += std::to_string(rest / unit) + letter;
    rest %= unit;
  }
  return rest == 0 ? text : text + decimal(rest, second) + 's';
}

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
