// The values of a scenario: those that it passes, and those that it expects.
#pragma once

#include <cstdint>
#include <heddle/detail/binding.hpp>
#include <vector>

namespace heddle::detail {

/// A value that is worked out when its step runs.
struct Expression {
  enum class Kind : std::uint8_t { constant, variable, text, list, map, between, one_of };
  Kind kind = Kind::constant;
  Value constant{};  ///< The value of a constant, or the name of a variable.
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
    any_order
  };
  Kind kind = Kind::equal;
  Expression value{};
  std::vector<Pattern> parts{};
  std::vector<Expression> keys{};
};

}  // namespace heddle::detail
