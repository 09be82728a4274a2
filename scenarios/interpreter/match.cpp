#include "interpreter/match.hpp"

#include <fmt/format.h>

#include <cmath>
#include <compare>

#include "values/inspect.hpp"

namespace heddle::detail {
namespace {

using Kind = Value::Kind;

const Value* find_key(const Value& map, const std::string& key) {
  const auto found = std::ranges::find(map.map(), key, &Value::Map::value_type::first);
  return found != map.map().end() ? &found->second : nullptr;
}

/// The kind of `actual` decides how `expected` is read, so `"7"` can be 7 and `60` a minute.
std::partial_ordering compare(const Value& actual, const Value& expected, const Scope& scope) {
  if (is_container(actual) || is_container(expected)) return std::partial_ordering::unordered;
  if (actual.kind() == Kind::null) {
    return expected.kind() == Kind::null ? std::partial_ordering::equivalent
                                         : std::partial_ordering::unordered;
  }
  if (actual.kind() == Kind::text && expected.kind() != Kind::duration) {
    return actual.text() == expected.text() ? std::partial_ordering::equivalent
                                            : std::partial_ordering::unordered;
  }
  if (actual.kind() == expected.kind() && actual.kind() != Kind::real)
    return actual.integer() <=> expected.integer();
  try {
    if (actual.kind() == Kind::integer || actual.kind() == Kind::real) {
      const double number = coerce(expected, type_of<double>()).real();
      // Sums of decimal fractions are never exact.
      const bool close = std::abs(actual.real() - number) <= 1e-12 * std::abs(number);
      return close ? std::partial_ordering::equivalent : actual.real() <=> number;
    }
    const Type type{.kind = actual.kind() == Kind::text ? expected.kind() : actual.kind()};
    return coerce(actual, type).integer() <=> coerce(expected, type, scope.today()).integer();
  } catch (const BadValue&) {
    return std::partial_ordering::unordered;
  }
}

bool equal(const Value& actual, const Value& expected, const Scope& scope) {
  if (!is_container(expected)) return compare(actual, expected, scope) == 0;
  return actual.kind() == expected.kind() && actual.map().size() == expected.map().size() &&
         std::ranges::equal(
             actual.list(), expected.list(),
             [&](const Value& left, const Value& right) { return equal(left, right, scope); }) &&
         std::ranges::all_of(expected.map(), [&](const auto& entry) {
           const Value* found = find_key(actual, entry.first);
           return found != nullptr && equal(*found, entry.second, scope);
         });
}

/// Whether each pattern can have an item of its own. Patterns may overlap, so an earlier one may
/// have to give up its item for another.
class BipartiteMatching {
 public:
  BipartiteMatching(const Value::List& items, const std::vector<Pattern>& patterns,
                    const Scope& scope)
      : items_(items), patterns_(patterns), scope_(scope), owners_(items.size()) {}

  bool complete() {
    return std::ranges::all_of(patterns_, [&](const Pattern& pattern) {
      tried_.assign(items_.size(), false);
      return assign(pattern);
    });
  }

 private:
  bool assign(const Pattern& pattern) {
    for (const bool displace : {false, true}) {
      for (std::size_t index = 0; index < items_.size(); ++index) {
        if (tried_[index] || (owners_[index] != nullptr) != displace ||
            !matches(items_[index], pattern, scope_))
          continue;
        tried_[index] = true;
        if (displace && !assign(*owners_[index])) continue;
        owners_[index] = &pattern;
        return true;
      }
    }
    return false;
  }

  const Value::List& items_;
  const std::vector<Pattern>& patterns_;
  const Scope& scope_;
  std::vector<const Pattern*> owners_;
  std::vector<bool> tried_;
};

bool contains(const Value& actual, const Pattern& part, const Scope& scope) {
  const auto fits = [&](const Value& item) { return matches(item, part, scope); };
  if (actual.kind() == Kind::list) {
    return std::ranges::any_of(actual.list(), fits) ||
           (part.kind == Pattern::Kind::list &&
            BipartiteMatching(actual.list(), part.parts, scope).complete());
  }
  if (part.kind == Pattern::Kind::list) {
    return std::ranges::all_of(part.parts,
                               [&](const Pattern& each) { return contains(actual, each, scope); });
  }
  if (part.kind != Pattern::Kind::equal) return fits(actual);
  const std::string text = evaluate(part.value, scope).text();
  if (actual.kind() == Kind::map) return find_key(actual, text) != nullptr;
  return actual.text().find(text) != std::string::npos;
}

/// The index of the first key whose value does not match; the number of keys if there is none.
std::size_t first_bad_key(const Value& actual, const Pattern& pattern, const Scope& scope) {
  std::size_t index = 0;
  for (; index < pattern.keys.size(); ++index) {
    const Value* found = find_key(actual, evaluate(pattern.keys[index], scope).text());
    if (!matches(found != nullptr ? *found : Value(), pattern.parts[index], scope)) break;
  }
  return index;
}

/// The index of the first pattern for which no item is left; their number if there is none.
std::size_t first_out_of_order(const Value& actual, const Pattern& pattern, const Scope& scope) {
  std::size_t index = 0;
  for (const Value& item : actual.list()) {
    if (index < pattern.parts.size() && matches(item, pattern.parts[index], scope)) ++index;
  }
  return index;
}

/// Which of its two readings a `keys_or_matchers` has for this value.
const Pattern& reading_of(const Pattern& pattern, const Value& actual) {
  const bool has_key = std::ranges::any_of(pattern.keys, [&](const Expression& key) {
    return find_key(actual, key.constant.text()) != nullptr;
  });
  return pattern.parts[has_key ? 0 : 1];
}

bool matches_expression(const Value& actual, const Pattern& pattern, const Scope& scope) {
  if (is_container(actual) || actual.kind() == Kind::null) return false;
  if (pattern.compiled) return pattern.compiled->matches(actual.text());
  return RegularExpression(evaluate(pattern.value, scope).text()).matches(actual.text());
}

}  // namespace

std::string pattern_text(const Pattern& pattern, const Scope& scope) {
  if (pattern.kind == Pattern::Kind::keys_or_matchers) return pattern_text(pattern.parts[1], scope);
  std::string parts;
  for (std::size_t index = 0; index < pattern.parts.size(); ++index) {
    if (index != 0) parts += pattern.kind == Pattern::Kind::all ? " and " : ", ";
    if (!pattern.keys.empty()) parts += evaluate(pattern.keys[index], scope).text() + ": ";
    parts += pattern_text(pattern.parts[index], scope);
  }
  const auto text = [&](const Expression& value) { return evaluate(value, scope).text(); };
  switch (pattern.kind) {
    case Pattern::Kind::list:
      return '[' + parts + ']';
    case Pattern::Kind::map:
      return '{' + parts + '}';
    case Pattern::Kind::whole_map:
      return "exactly {" + parts + '}';
    case Pattern::Kind::between:
      return fmt::format("between {} and {}", text(pattern.value.parts[0]),
                         text(pattern.value.parts[1]));
    case Pattern::Kind::one_of:
      return "one of [" + parts + ']';
    case Pattern::Kind::at_most:
      return "at most " + text(pattern.value);
    case Pattern::Kind::at_least:
      return "at least " + text(pattern.value);
    case Pattern::Kind::contains:
      return "something that contains " + parts;
    case Pattern::Kind::any_order:
      return '[' + parts + "] in any order";
    case Pattern::Kind::in_order:
      return '[' + parts + "] in this order";
    case Pattern::Kind::all:
      return parts;
    case Pattern::Kind::negation:
      return pattern.parts[0].kind == Pattern::Kind::contains
                 ? "something without " + pattern_text(pattern.parts[0].parts[0], scope)
                 : "anything but " + parts;
    case Pattern::Kind::length:
      return "a length of " + parts;
    case Pattern::Kind::regular_expression:
      return fmt::format("text that matches \"{}\"", text(pattern.value));
    default:
      return text(pattern.value);
  }
}

bool matches(const Value& actual, const Pattern& pattern, const Scope& scope) {
  const auto order = [&](const Expression& bound) {
    return compare(actual, evaluate(bound, scope), scope);
  };
  switch (pattern.kind) {
    case Pattern::Kind::list:
      return actual.kind() == Kind::list &&
             std::ranges::equal(actual.list(), pattern.parts,
                                [&](const Value& item, const Pattern& part) {
                                  return matches(item, part, scope);
                                });
    case Pattern::Kind::whole_map:
      if (actual.map().size() != pattern.keys.size()) return false;
      [[fallthrough]];
    case Pattern::Kind::map:
      return actual.kind() == Kind::map &&
             first_bad_key(actual, pattern, scope) == pattern.keys.size();
    case Pattern::Kind::between:
      return order(pattern.value.parts[0]) >= 0 && order(pattern.value.parts[1]) <= 0;
    case Pattern::Kind::one_of:
      return std::ranges::any_of(pattern.parts,
                                 [&](const Pattern& part) { return matches(actual, part, scope); });
    case Pattern::Kind::at_most:
      return order(pattern.value) <= 0;
    case Pattern::Kind::at_least:
      return order(pattern.value) >= 0;
    case Pattern::Kind::contains:
      return contains(actual, pattern.parts[0], scope);
    case Pattern::Kind::any_order:
      return actual.kind() == Kind::list && actual.list().size() == pattern.parts.size() &&
             BipartiteMatching(actual.list(), pattern.parts, scope).complete();
    case Pattern::Kind::in_order:
      return actual.kind() == Kind::list &&
             first_out_of_order(actual, pattern, scope) == pattern.parts.size();
    case Pattern::Kind::all:
      return std::ranges::all_of(pattern.parts,
                                 [&](const Pattern& part) { return matches(actual, part, scope); });
    case Pattern::Kind::negation:
      return !matches(actual, pattern.parts[0], scope);
    case Pattern::Kind::length: {
      const std::optional<std::int64_t> length = length_of(actual);
      return length && matches(*length, pattern.parts[0], scope);
    }
    case Pattern::Kind::regular_expression:
      return matches_expression(actual, pattern, scope);
    case Pattern::Kind::keys_or_matchers:
      return matches(actual, reading_of(pattern, actual), scope);
    default:
      return equal(actual, evaluate(pattern.value, scope), scope);
  }
}

std::string describe_mismatch(const std::string& what, const Value& actual, const Pattern& pattern,
                              const Scope& scope) {
  if (pattern.kind == Pattern::Kind::keys_or_matchers)
    return describe_mismatch(what, actual, reading_of(pattern, actual), scope);
  for (const Pattern& part : pattern.parts) {
    if (pattern.kind == Pattern::Kind::all && !matches(actual, part, scope))
      return describe_mismatch(what, actual, part, scope);
  }
  if (pattern.kind == Pattern::Kind::map && actual.kind() == Kind::map) {
    const std::size_t index = first_bad_key(actual, pattern, scope);
    const std::string key = evaluate(pattern.keys[index], scope).text();
    if (const Value* found = find_key(actual, key)) {
      return describe_mismatch(what + '.' + key, *found, pattern.parts[index], scope);
    }
  }
  std::string found = excerpt_of(actual);
  if (const auto length = length_of(actual); length && pattern.kind == Pattern::Kind::length)
    found += fmt::format(", whose length is {}", *length);
  if (pattern.kind == Pattern::Kind::in_order && actual.kind() == Kind::list) {
    const std::size_t index = first_out_of_order(actual, pattern, scope);
    found += ", which has no " + pattern_text(pattern.parts[index], scope);
    if (index != 0) found += " after " + pattern_text(pattern.parts[index - 1], scope);
  }
  return fmt::format("{}: expected {}, but it is {}", what, pattern_text(pattern, scope), found);
}

std::string excerpt_of(const Value& value) {
  constexpr std::size_t longest = 2000;
  const std::string text = value.text();
  return text.size() > longest ? text.substr(0, text.rfind(' ', longest)) + " ..." : text;
}

}  // namespace heddle::detail
