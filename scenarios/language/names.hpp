#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace heddle::detail {

/// A stretch of text: `$name`, `${name}`, `$$`, or what lies between those.
struct Token {
  enum class Kind : unsigned char { plain, dollar, name, unclosed };
  Kind kind;
  std::string_view written;
  std::string_view name{};
};

std::vector<Token> tokenize(std::string_view text);

/// `i` and `actor`, which the language fills in.
bool is_reserved_name(std::string_view name);

}  // namespace heddle::detail
