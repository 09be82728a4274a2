#include "reader/diagnostics.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "render/words.hpp"

namespace heddle::detail {
namespace {

constexpr std::size_t widest_excerpt = 120;
constexpr std::size_t longest_message = 600;

/// The bytes of the first `count` characters.
std::string_view first_characters(std::string_view text, std::size_t count) {
  std::size_t end = 0;
  while (end < text.size() && ((text[end] & 0xc0) == 0x80 || count-- != 0)) ++end;
  return text.substr(0, end);
}

std::string excerpt(Position at) {
  std::string_view line = line_at(at);
  if (line.empty()) return "";
  std::size_t column = std::max(at.column, 1U) - 1;
  if (column > widest_excerpt) {
    line.remove_prefix(first_characters(line, column - widest_excerpt / 2).size());
    column = widest_excerpt / 2;
  }
  std::string shown(first_characters(line, column + widest_excerpt));
  std::ranges::replace(shown, '\t', ' ');
  return fmt::format("{:>5} | {}\n      | {}^\n", at.line, printable(shown),
                     std::string(width_of(printable(first_characters(shown, column))), ' '));
}

}  // namespace

std::string_view line_at(Position at) {
  std::string_view text = at.source->text;
  for (; at.line > 1; --at.line) {
    const std::size_t end = text.find('\n');
    if (end == std::string_view::npos) return {};
    text.remove_prefix(end + 1);
  }
  return text.substr(0, text.find_first_of("\r\n"));
}

void Diagnostics::add(Position at, bool is_error, std::string message) {
  if (is_error && errors_++ == 0) first_error_ = message;
  if (entries_.size() >= max_entries * (is_error ? 2 : 1) / 2) return;
  if (width_of(message) > longest_message) {
    message = std::string(first_characters(message, longest_message)) + "...";
  }
  const std::string location = at.line == 0 ? "" : fmt::format(":{}:{}", at.line, at.column);
  const auto is_same = [&](const Entry& it) {
    return it.line == at.line && it.column == at.column && it.message == message &&
           it.file == at.source->name;
  };
  if (std::ranges::any_of(entries_, is_same)) return;
  entries_.push_back({at.source->name, at.line, at.column, message,
                      fmt::format("{}{}: {}: {}\n{}", printable(at.source->name), location,
                                  is_error ? "error" : "warning", printable(message),
                                  at.line == 0 ? "" : excerpt(at))});
}

std::string Diagnostics::render() const {
  std::vector<Entry> sorted = entries_;
  std::ranges::sort(sorted);
  std::string text;
  for (const Entry& entry : sorted) text += entry.text;
  if (sorted.size() == max_entries) text += "There may be more; these are the first 100.\n";
  return text;
}

}  // namespace heddle::detail
