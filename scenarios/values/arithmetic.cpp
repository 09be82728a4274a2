#include "values/arithmetic.hpp"

#include <fmt/format.h>

#include <cmath>

namespace heddle::detail {
namespace {

using Kind = Value::Kind;

bool is_number(const Value& value) {
  return value.kind() == Kind::integer || value.kind() == Kind::real;
}

Value as_operand(const Value& value, TimeReference today) {
  if (is_number(value) || value.kind() == Kind::duration || value.kind() == Kind::time)
    return value;
  const auto read = value.kind() == Kind::text ? read_operand(value.text(), today) : std::nullopt;
  if (!read)
    throw BadValue(fmt::format("calc: \"{}\" is no number, duration or time", value.text()));
  return *read;
}

/// The kind of the result, with `real` for any number; `null` if the two do not go together.
Kind result_kind(const Value& left, char sign, const Value& right) {
  const Kind first = is_number(left) ? Kind::real : left.kind();
  const Kind second = is_number(right) ? Kind::real : right.kind();
  const auto are = [&](Kind one, Kind other) { return first == one && second == other; };
  if (are(Kind::real, Kind::real)) return Kind::real;
  if (sign == '*' || sign == '/') {
    if (are(Kind::duration, Kind::real)) return Kind::duration;
    if (sign == '*') return are(Kind::real, Kind::duration) ? Kind::duration : Kind::null;
    return are(Kind::duration, Kind::duration) ? Kind::real : Kind::null;
  }
  if (are(Kind::duration, Kind::duration)) return Kind::duration;
  if (are(Kind::time, Kind::duration)) return Kind::time;
  if (sign == '+') return are(Kind::duration, Kind::time) ? Kind::time : Kind::null;
  return are(Kind::time, Kind::time) ? Kind::duration : Kind::null;
}

/// A `long double` holds every 64-bit whole number exactly.
long double amount_of(const Value& value) {
  return value.kind() == Kind::real ? value.real() : static_cast<long double>(value.integer());
}

long double apply_sign(long double left, char sign, long double right) {
  if (sign == '+') return left + right;
  if (sign == '-') return left - right;
  return sign == '*' ? left * right : left / right;
}

}  // namespace

std::optional<Value> read_operand(std::string_view text, TimeReference today) {
  if (const auto real = read_real(text)) {
    const auto whole = text.find('.') == std::string_view::npos ? read_integer(text) : std::nullopt;
    return whole ? Value(*whole) : Value(*real);
  }
  for (const Kind kind : {Kind::duration, Kind::time}) {
    try {
      return coerce(text, {.kind = kind}, today);
    } catch (const BadValue&) {
      continue;
    }
  }
  return std::nullopt;
}

Value calculate(const Value& left, char sign, const Value& right, TimeReference today) {
  const Value first = as_operand(left, today);
  const Value second = as_operand(right, today);
  const auto refusal = [&](std::string_view why) {
    return BadValue(fmt::format("calc: {} {} {} {}", first.text(), sign, second.text(), why));
  };
  const Kind kind = result_kind(first, sign, second);
  if (kind == Kind::null) {
    const bool lacks_unit = (sign == '+' || sign == '-') && is_number(first) != is_number(second);
    throw refusal(lacks_unit ? "has no meaning; give the number a unit, as in 1s"
                             : "has no meaning");
  }
  if (sign == '/' && second.real() == 0) throw refusal("divides by zero");
  const long double exact = apply_sign(amount_of(first), sign, amount_of(second));
  const bool whole =
      first.kind() != Kind::real && second.kind() != Kind::real && exact == std::trunc(exact);
  if (kind == Kind::real && !whole) {
    if (!std::isfinite(static_cast<double>(exact))) throw refusal("is too large");
    return static_cast<double>(exact);
  }
  const long double rounded = std::round(exact);
  if (rounded > INT64_MAX || rounded < INT64_MIN) throw refusal("is too large");
  const auto result = static_cast<std::int64_t>(rounded);
  if (kind == Kind::real) return result;
  const Clock::duration span(result);
  return kind == Kind::time ? Value(Clock::time_point(span)) : Value(span);
}

}  // namespace heddle::detail
