#include "language/calc_parser.hpp"

#include <fmt/format.h>

#include "language/names.hpp"
#include "values/arithmetic.hpp"

namespace heddle::detail {
namespace {

constexpr std::string_view calc_marks = "+-*/()";
constexpr int max_calc_terms = 64;  // Operands and brackets; it bounds the depth of recursion.
constexpr int most_marks_in_literal = 3;  // As in 2026-10-15T22:00:00+02:00.

const Type calc_time_type = type_of<Clock::time_point>();

class CalcParser {
 public:
  CalcParser(std::string_view text, const NameCompiler& compile_name)
      : text_(text), rest_(text), compile_name_(compile_name) {}

  Expression parse() {
    Expression whole = sum();
    if (!rest_.empty()) refuse("one of + - * /");
    return whole;
  }

 private:
  [[noreturn]] void refuse(std::string_view wanted) const {
    throw BadValue(fmt::format("calc: in \"{}\", expected {} {}", text_, wanted,
                               rest_.empty() ? "at the end" : fmt::format("at \"{}\"", rest_)));
  }

  /// Takes the next character if it is one of `marks`; else gives 0.
  char take(std::string_view marks) {
    rest_ = trimmed(rest_);
    if (rest_.find_first_of(marks) != 0) return 0;
    return std::exchange(rest_, rest_.substr(1)).front();
  }

  static Expression combine(Expression left, char sign, Expression right) {
    const auto is_known = [](const Expression& it) {
      return is_constant(it) && it.type == nullptr;
    };
    if (is_known(left) && is_known(right))
      return {.constant = calculate(left.constant, sign, right.constant, {})};
    if (sign == '/' && is_known(right) && right.constant.real() == 0)
      throw BadValue("calc: this divides by zero");
    return {Expression::Kind::calc, std::string(1, sign), {std::move(left), std::move(right)}};
  }

  Expression sum() {
    Expression left = product();
    while (const char sign = take("+-")) left = combine(std::move(left), sign, product());
    return left;
  }

  Expression product() {
    Expression left = factor();
    while (const char sign = take("*/")) left = combine(std::move(left), sign, factor());
    return left;
  }

  Expression factor() {
    if (++terms_ > max_calc_terms)
      throw BadValue(fmt::format("calc: this is over the limit of {} terms", max_calc_terms));
    if (take("-") != 0) return combine({.constant = -1}, '*', factor());
    if (take("(") == 0) return rest_.starts_with('$') ? named() : literal();
    Expression inner = sum();
    if (take(")") == 0) refuse("\")\"");
    return inner;
  }

  /// A name, perhaps with a unit after it: `${n}s`.
  Expression named() {
    const Token name = tokenize(rest_).front();
    if (name.kind != Token::Kind::name) refuse("a $name");
    const std::size_t end = rest_.find_first_of("+-*/() \t\n", name.written.size());
    const std::string written(rest_.substr(0, end));
    if (written.find_first_not_of("abcdefghijklmnopqrstuvwxyz", name.written.size()) !=
        std::string::npos) {
      rest_.remove_prefix(name.written.size());
      refuse("one of + - * /");
    }
    rest_.remove_prefix(written.size());
    return compile_name_(written);
  }

  /// The longest start of the rest that is a value, since a date or an exponent has signs in it.
  Expression literal() {
    std::vector<std::size_t> ends{rest_.find_first_of(calc_marks)};
    while (std::ssize(ends) <= most_marks_in_literal && ends.back() != 0 &&
           ends.back() != std::string_view::npos &&
           rest_.substr(ends.back()).find_first_of("+-") == 0)
      ends.push_back(rest_.find_first_of(calc_marks, ends.back() + 1));
    for (; !ends.empty(); ends.pop_back()) {
      const std::string_view written = rest_.substr(0, ends.back());
      const std::optional<Value> value = read_operand(written, {});
      if (!value) continue;
      rest_.remove_prefix(written.size());
      // What a time of day means depends on when its step runs.
      if (value->kind() == Value::Kind::time) return {.constant = written, .type = &calc_time_type};
      return {.constant = *value};
    }
    refuse("a number, a duration, a time or a $name");
  }

  std::string_view text_;
  std::string_view rest_;
  const NameCompiler& compile_name_;
  int terms_ = 0;
};

Value work_out(const Expression& sum, TimeReference today) {
  if (is_constant(sum)) return sum.constant;
  return calculate(work_out(sum.parts[0], today), sum.constant.text()[0],
                   work_out(sum.parts[1], today), today);
}

}  // namespace

Value constant_sum(std::string_view text, TimeReference today) {
  const auto refuse_name = [](const std::string& written) -> Expression {
    throw BadValue(fmt::format("calc: {} has no value before the run starts", written));
  };
  return work_out(parse_calc(text, refuse_name), today);
}

Expression parse_calc(std::string_view text, const NameCompiler& compile_name) {
  return CalcParser(text, compile_name).parse();
}

}  // namespace heddle::detail
