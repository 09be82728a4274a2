// Lines and columns as YAML counts them.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string_view>

namespace heddle::detail {

/// The bytes of the character that `text` starts with. Empty if `text` is.
inline std::string_view first_character(std::string_view text) {
  std::size_t size = 1;
  if (text.empty() || (text[0] & 0x80) == 0) return text.substr(0, size);
  while (size < std::min<std::size_t>(text.size(), 4) && (text[size] & 0xc0) == 0x80) ++size;
  return text.substr(0, size);
}

inline bool is_line_break(std::string_view character) {
  return character == "\n" || character == "\u0085" || character == "\u2028" ||
         character == "\u2029";
}

/// A place in a text. It moves only forwards, so visiting every value takes one pass.
class TextCursor {
 public:
  explicit TextCursor(std::string_view text) : rest_(text) {}

  /// Stays where it is if that is further on.
  void move_to(std::uint32_t line, std::uint32_t column) {
    while (!rest_.empty() && (line_ < line || (line_ == line && column_ < column))) {
      const std::string_view passed = first_character(rest_);
      rest_.remove_prefix(passed.size());
      const bool ends_line = is_line_break(passed);
      line_ += ends_line ? 1 : 0;
      column_ = ends_line ? 1 : column_ + 1;
      follows_indentation_ = ends_line || (follows_indentation_ && passed == " ");
    }
  }

  [[nodiscard]] std::string_view rest() const { return rest_; }
  /// Whether its line has only spaces before it.
  [[nodiscard]] bool follows_indentation() const { return follows_indentation_; }

 private:
  std::string_view rest_;
  std::uint32_t line_ = 1;
  std::uint32_t column_ = 1;
  bool follows_indentation_ = true;
};

}  // namespace heddle::detail
