// The slips that come of typing and pasting, which YAML either takes for something else or refuses
// without naming the cause.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "reader/characters.hpp"
#include "reader/node.hpp"

namespace heddle::detail {

struct Slip {
  Position at;
  std::string message;
};

/// Whether the value of `key` is a sentence, in which any sign may be meant.
bool holds_prose(std::string_view key);

/// Looks at the text around what the parser gives, which it must be shown in the order of the file.
class SlipFinder {
 public:
  explicit SlipFinder(std::string_view text) : text_(text), cursor_(text) {}

  /// A word without quotes that begins with a bullet, where a list was meant.
  std::optional<Slip> bullet_in(const Node& word);
  /// A value without quotes that ends at `end`, where a `#` looks like more of it.
  std::optional<Slip> cut_by_comment(std::string_view key, const Node& value, Position end);
  /// The first bullet at the start of a line, from `first` to `last`.
  [[nodiscard]] std::optional<Slip> bullet_between(Position first, Position last) const;

 private:
  std::string_view text_;
  TextCursor cursor_;
};

/// A fence, a tab or a no-break space on the line of `at`.
std::optional<Slip> slip_on_line(Position at);
/// A no-break space in a word without quotes, where YAML needs a plain one.
std::optional<Slip> pasted_space_in(const Node& word);
std::optional<Slip> curly_quotes_around(const Node& word);

}  // namespace heddle::detail
