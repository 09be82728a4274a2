#include "interpreter/evaluate.hpp"

#include <fmt/format.h>

#include <cmath>
#include <heddle/choose.hpp>

#include "faults/injector.hpp"
#include "values/arithmetic.hpp"

namespace heddle::detail {
namespace {

using Kind = Value::Kind;

Value look_up(const std::string& name, const Scope& scope) {
  if (name == "i") return scope.i;
  if (name == "actor") return *scope.actor;
  if (const auto found = scope.own.find(name); found != scope.own.end()) return found->second;
  Execution::current("scenario").touch_everything();
  if (const auto found = scope.shared->find(name); found != scope.shared->end())
    return found->second;
  throw BadValue(fmt::format("${} is used before anything was saved under that name", name));
}

/// A whole number of `unit`s past `low`.
std::int64_t draw_steps(std::int64_t low, std::int64_t high, std::uint64_t unit) {
  const auto from = static_cast<std::uint64_t>(low);
  return static_cast<std::int64_t>(
      from + unit * choose_up_to((static_cast<std::uint64_t>(high) - from) / unit));
}

Value draw_between(const Value& low, const Value& high, const Type& type) {
  const auto numeric = [](const Value& end) {
    return end.kind() == Kind::integer || end.kind() == Kind::real;
  };
  const bool temporal = low.kind() == Kind::duration || low.kind() == Kind::time;
  if (temporal ? low.kind() != high.kind() : !numeric(low) || !numeric(high)) {
    throw BadValue(fmt::format("nothing lies between {} and {}", low.text(), high.text()));
  }
  const bool whole = low.kind() != Kind::real && high.kind() != Kind::real;
  if (whole ? low.integer() > high.integer() : low.real() > high.real()) {
    throw BadValue(fmt::format("the range from {} to {} is empty", low.text(), high.text()));
  }
  if (temporal) {
    const auto unit =
        static_cast<std::uint64_t>(std::max(unit_for(high.integer() - low.integer()), type.unit));
    const Clock::duration drawn(draw_steps(low.integer(), high.integer(), unit));
    return low.kind() == Kind::time ? Value(Clock::time_point(drawn)) : Value(drawn);
  }
  if (whole) return draw_steps(low.integer(), high.integer(), 1);
  constexpr std::uint64_t slices = 1000;
  return std::lerp(low.real(), high.real(), static_cast<double>(choose_up_to(slices)) / slices);
}

/// The step that uses the value mostly shows it too, so this line is only a detail.
Value told(Value drawn) {
  if (current_run->recording())
    current_run->journal->note("choose -> " + drawn.text()).role = EventRole::detail;
  return drawn;
}

Value evaluate_untyped(const Expression& expression, const Scope& scope) {
  const auto& parts = expression.parts;
  switch (expression.kind) {
    case Expression::Kind::variable:
      return look_up(expression.constant.text(), scope);
    case Expression::Kind::text: {
      std::string text;
      for (const Expression& part : parts) text += evaluate(part, scope).text();
      return text;
    }
    case Expression::Kind::list: {
      Value::List items;
      for (const Expression& part : parts) items.push_back(evaluate(part, scope));
      return items;
    }
    case Expression::Kind::map: {
      Value::Map entries;
      for (std::size_t index = 0; index < parts.size(); ++index) {
        entries.emplace_back(evaluate(expression.keys[index], scope).text(), Value());
        entries.back().second = evaluate(parts[index], scope);
      }
      return entries;
    }
    case Expression::Kind::between: {
      // Draws must come in the same order under every compiler.
      const Value low = evaluate(parts[0], scope);
      return told(draw_between(low, evaluate(parts[1], scope), *expression.type));
    }
    case Expression::Kind::one_of:
      return told(evaluate(parts[choose_up_to(parts.size() - 1)], scope));
    case Expression::Kind::calc: {
      const Value left = evaluate(parts[0], scope);
      return calculate(left, expression.constant.text()[0], evaluate(parts[1], scope),
                       scope.today());
    }
    default:
      return expression.constant;
  }
}

}  // namespace

TimeReference Scope::today() const {
  // The latest such time before this time tomorrow is the next one from now.
  return {saturating_add(peek_time(), use_next_occurrence ? one_day - 1 : 0), start};
}

Value evaluate(const Expression& expression, const Scope& scope) {
  if (expression.type == nullptr) return evaluate_untyped(expression, scope);
  return coerce(evaluate_untyped(expression, scope), *expression.type, scope.today());
}

}  // namespace heddle::detail
