// The values of a scenario: those that it passes, and those that it expects.
#pragma once

#include <cstdint>
#include <heddle/detail/binding.hpp>
#include <optional>
#include <vector>

#include "values/regular_expression.hpp"

namespace heddle::detail {

/// A value that is worked out when its step runs.
struct Expression {
  enum class Kind : std::uint8_t { constant, variable, text, list, map, between, one_of, calc };
  Kind kind = Kind::constant;
  Value constant{};  ///< The value of a constant, a variable's name, or the sign of a `calc`.
  std::vector<Expression> parts{};
  std::vector<Expression> keys{};  ///< For a map, the key of each part.
  /// What the result must be turned into, unless that was done in advance.
  const Type* type = nullptr;
};

inline bool is_constant(const Expression& value) {
  return value.kind == Expression::Kind::constant;
}

/// An expected value.
struct Pattern {
  enum class Kind : std::uint8_t {
    equal,
    list,
    map,
    whole_map,
    between,
    one_of,
    at_most,
    at_least,
    contains,
    any_order,
    in_order,
    all,
    negation,
    length,
    regular_expression,
    /// A map whose `keys` are also matchers. It is its first part for a value that has one of those
    /// keys, and its second part for any other.
    keys_or_matchers,
  };
  Kind kind = Kind::equal;
  Expression value{};
  std::vector<Pattern> parts{};
  std::vector<Expression> keys{};
  std::optional<RegularExpression> compiled{};  ///< Empty if `value` has a `$name` in it.
};

}  // namespace heddle::detail
