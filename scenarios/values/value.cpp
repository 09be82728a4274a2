#include <fmt/format.h>

#include <heddle/value.hpp>

#include "format/json_text.hpp"
#include "render/words.hpp"
#include "values/spelling.hpp"

namespace heddle {
namespace {

/// An item of a list or a map, quoted where it could be misread.
std::string nested_text(const Value& value) {
  const std::string text = value.text();
  const bool plain =
      value.kind() != Value::Kind::text || (!text.empty() && detail::trimmed(text) == text &&
                                            text.find_first_of(",[]{}\"\n") == std::string::npos);
  return plain ? text : detail::json_string(text);
}

}  // namespace

Value::Value(List items) : kind_(Kind::list), parts_(std::make_shared<List>(std::move(items))) {}

Value::Value(Map entries) : kind_(Kind::map), parts_(std::make_shared<Map>(std::move(entries))) {}

Value Value::from_word(std::string word) {
  const std::string plain = detail::folded(word);
  const auto integer = detail::read_integer(word);
  const auto real = detail::read_real(word);
  Value value(word);
  if (plain.empty() || plain == "~" || plain == "null") {
    value = Value();
  } else if (plain == "true" || plain == "false") {
    value = plain == "true";
  } else if (integer && std::to_string(*integer) == word) {
    value = *integer;
  } else if (real && word.find('.') != std::string::npos) {
    value = *real;
  }
  value.text_ = std::move(word);
  return value;
}

const Value::List& Value::list() const {
  static const List none;
  return kind_ == Kind::list ? *static_cast<const List*>(parts_.get()) : none;
}

const Value::Map& Value::map() const {
  static const Map none;
  return kind_ == Kind::map ? *static_cast<const Map*>(parts_.get()) : none;
}

std::string Value::text() const {
  if (kind_ == Kind::text || !text_.empty()) return text_;
  std::string parts;
  switch (kind_) {
    case Kind::boolean:
      return integer_ != 0 ? "true" : "false";
    case Kind::integer:
      return std::to_string(integer_);
    case Kind::real:
      return fmt::format("{}", real_);
    case Kind::duration:
      return detail::duration_text(integer_);
    case Kind::time:
      return detail::time_text(integer_);
    case Kind::list:
      for (const Value& item : list()) parts += (parts.empty() ? "" : ", ") + nested_text(item);
      return '[' + parts + ']';
    case Kind::map:
      for (const auto& [key, value] : map()) {
        parts += (parts.empty() ? "" : ", ") + nested_text(key) + ": " + nested_text(value);
      }
      return '{' + parts + '}';
    default:
      return "nothing";
  }
}

}  // namespace heddle
