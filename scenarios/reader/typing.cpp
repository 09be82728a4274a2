#include "reader/typing.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "render/words.hpp"
#include "values/spelling.hpp"

namespace heddle::detail {
namespace {

constexpr std::string_view no_break_space = "\u00a0";
constexpr const char* pasted_space =
    "this is a no-break space, as in text copied from a page; type a plain space instead";

constexpr std::string_view dashes = "\u2010\u2011\u2012\u2013\u2014\u2015\u2212\ufe63\uff0d";
/// The last two are Word's, from its symbol fonts.
constexpr std::string_view bullets =
    "\u00b7\u2022\u2023\u2043\u2219\u25a0\u25aa\u25cb\u25cf\u25e6\u27a2\uf0a7\uf0b7";

bool starts_with_digit(std::string_view text) { return text.find_first_of("0123456789") == 0; }
bool is_number(std::string_view text) {
  return !text.empty() && text.find_first_not_of("0123456789") == std::string_view::npos;
}

/// What is wrong with `text` as an item of a list. Empty if it starts with no bullet.
std::string bullet_complaint(std::string_view text) {
  const std::string_view mark = first_character(text);
  const std::string_view after = text.substr(mark.size());
  std::string_view what;
  if (mark == "*" && after.starts_with(' ')) what = "Markdown's bullet";
  if (mark.size() > 1 && bullets.find(mark) != std::string_view::npos)
    what = "a word processor's bullet";
  // Before a digit, it is a minus sign.
  if (mark.size() > 1 && dashes.find(mark) != std::string_view::npos &&
      !starts_with_digit(after.substr(0, 1)))
    what = "a word processor's dash";
  if (what.empty()) return "";
  return fmt::format(R"("{}" is {}, which starts no item of a list; type a plain "- " instead)",
                     mark, what);
}

/// Whether `comment`, which follows `value` after one space and a `#`, reads as more of the value.
bool continues(std::string_view key, const Node& value, std::string_view comment) {
  if (comment.empty() || comment.starts_with('#')) return false;
  if (holds_prose(key)) {
    // "Bug #123", "posts to #general" and "Bug # 123", but not "orders # 2 users".
    return trimmed(first_character(comment)) == first_character(comment) ||
           is_number(trimmed(comment));
  }
  // "room #5", but neither "3600s #1 hour" nor "a #1 goes first".
  return !value.is_blank() && !starts_with_digit(value.text) && !read_boolean(value.text) &&
         is_number(comment);
}

}  // namespace

bool holds_prose(std::string_view key) {
  constexpr std::array keys{"name", "description", "skip",      "known_bug",
                            "fail", "throws",      "may_throw", "until_throws"};
  return std::ranges::count(keys, folded(key)) != 0;
}

std::optional<Slip> SlipFinder::bullet_in(const Node& word) {
  std::string complaint = bullet_complaint(word.text);
  if (complaint.empty()) return std::nullopt;
  cursor_.move_to(word.at.line, word.at.column);
  if (!cursor_.follows_indentation()) return std::nullopt;
  return Slip{word.at, std::move(complaint)};
}

std::optional<Slip> SlipFinder::cut_by_comment(std::string_view key, const Node& value,
                                               Position end) {
  cursor_.move_to(end.line, end.column);
  // Whoever types two spaces before it means a comment.
  if (!cursor_.rest().starts_with(" #")) return std::nullopt;
  const std::string_view written = trimmed(cursor_.rest().substr(0, cursor_.rest().find('\n')));
  if (!continues(key, value, written.substr(1))) return std::nullopt;
  ++end.column;
  return Slip{end,
              fmt::format("\"{}\" is a comment, so \"{}\" is {}; put the whole text in quotes, "
                          "or two spaces before a comment",
                          written, key, value.is_blank() ? "empty" : "only \"" + value.text + '"')};
}

std::optional<Slip> SlipFinder::bullet_between(Position first, Position last) const {
  TextCursor cursor(text_);
  for (Position at = first; at.line <= last.line; ++at.line) {
    cursor.move_to(at.line, 1);
    const std::size_t indentation = cursor.rest().find_first_not_of(" \t");
    if (indentation == std::string_view::npos) break;
    at.column = static_cast<std::uint32_t>(indentation + 1);
    // What comes before `first` has been read, and was text.
    if (at.line == first.line && at.column < first.column) continue;
    if (std::string complaint = bullet_complaint(cursor.rest().substr(indentation));
        !complaint.empty())
      return Slip{at, std::move(complaint)};
  }
  return std::nullopt;
}

std::optional<Slip> slip_on_line(Position at) {
  const std::string_view line = line_at(at);
  const auto slip = [&](std::size_t index, const char* why) {
    at.column = static_cast<std::uint32_t>(width_of(line.substr(0, index)) + 1);
    return Slip{at, why};
  };
  if (line.starts_with("```"))
    return slip(0, "this is a Markdown fence, copied with the text; delete it");
  if (const std::size_t tab = line.find('\t'); tab < line.find_first_not_of(" \t-"))
    return slip(tab, "this line is indented with a tab, which YAML does not allow; use spaces");
  if (const std::size_t space = line.find(no_break_space); space != std::string_view::npos)
    return slip(space, pasted_space);
  return std::nullopt;
}

std::optional<Slip> pasted_space_in(const Node& word) {
  const std::string_view text = word.text;
  if (!text.starts_with(no_break_space) && !text.starts_with("-\u00a0") &&
      text.find(":\u00a0") == std::string_view::npos)
    return std::nullopt;
  return slip_on_line(word.at).value_or(Slip{word.at, pasted_space});
}

std::optional<Slip> curly_quotes_around(const Node& word) {
  const std::string_view text = word.text;
  if ((text.starts_with("\u201c") && text.ends_with("\u201d")) ||
      (text.starts_with("\u2018") && text.ends_with("\u2019")))
    return Slip{word.at, "these are curly quotes, which YAML takes as text; type \" instead"};
  return std::nullopt;
}

}  // namespace heddle::detail
