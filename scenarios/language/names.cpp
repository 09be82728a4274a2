#include "language/names.hpp"

#include <algorithm>
#include <cctype>

#include "values/spelling.hpp"

namespace heddle::detail {
namespace {

bool is_name_letter(char letter) {
  return (letter & 0x80) != 0 || std::isalnum(letter) != 0 || letter == '_';
}

Token first_token(std::string_view text) {
  if (text.starts_with("$$")) return {Token::Kind::dollar, text.substr(0, 2)};
  if (text.starts_with("${")) {
    const std::size_t end = text.find('}');
    if (end == std::string_view::npos) return {Token::Kind::unclosed, text};
    return {Token::Kind::name, text.substr(0, end + 1), text.substr(2, end - 2)};
  }
  if (text.size() < 2 || text[0] != '$' || !is_name_letter(text[1]))
    return {Token::Kind::plain, text.substr(0, text.find('$', 1))};
  const std::string_view written(text.begin(),
                                 std::find_if_not(text.begin() + 1, text.end(), is_name_letter));
  return {Token::Kind::name, written, written.substr(1)};
}

}  // namespace

std::vector<Token> tokenize(std::string_view text) {
  std::vector<Token> tokens;
  for (; !text.empty(); text.remove_prefix(tokens.back().written.size()))
    tokens.push_back(first_token(text));
  return tokens;
}

bool is_reserved_name(std::string_view name) {
  const std::string plain = folded(name);
  return plain == "i" || plain == "actor";
}

}  // namespace heddle::detail
