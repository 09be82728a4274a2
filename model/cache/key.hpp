#pragma once

#include <fmt/format.h>

#include <cmath>
#include <cstdint>
#include <heddle/value.hpp>
#include <stdexcept>
#include <string>

namespace heddle::model::cache {

/// One spelling for all the arguments that share an entry, fit to be shown in a report.
using Key = std::string;

inline Key key_of_real(double number, bool typed) {
  if (std::isnan(number)) throw std::invalid_argument("NaN cannot be a key: it equals nothing");
  const bool whole = std::trunc(number) == number && number >= -0x1p63 && number < 0x1p63;
  if (!whole) return fmt::format("{}", number);
  // Through the integer, because a double cannot tell large integers apart.
  return std::to_string(static_cast<std::int64_t>(number)) + (typed ? ".0" : "");
}

/// As in Python, 1, 1.0 and true are one key unless `typed`. Throws `std::invalid_argument`.
inline Key make_key(const Value& argument, bool typed) {
  switch (argument.kind()) {
    case Value::Kind::null:
      return "null";
    case Value::Kind::boolean:
      if (typed) return argument.integer() != 0 ? "true" : "false";
      [[fallthrough]];
    case Value::Kind::integer:
      return std::to_string(argument.integer());
    case Value::Kind::real:
      return key_of_real(argument.real(), typed);
    case Value::Kind::text:
      return fmt::format("\"{}\"", argument.text());
    case Value::Kind::duration:
      return fmt::format("{}ns", argument.integer());
    case Value::Kind::time:
      return fmt::format("{}ns after 1970", argument.integer());
    default:
      throw std::invalid_argument("a list or a map cannot be a key: " + argument.text());
  }
}

}  // namespace heddle::model::cache
