#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "language/scenario.hpp"
#include "values/coerce.hpp"

namespace heddle::detail {

using SavedValues = std::map<std::string, Value>;

/// What the names in a value mean to one actor.
struct Scope {
  const std::string* actor = nullptr;
  std::int64_t i = 0;
  SavedValues own{};
  /// What any actor saved last. An actor's own values come first.
  SavedValues* shared = nullptr;
  Nanos start = 0;
  /// Whether a time of day means its next occurrence, and not its latest one.
  bool use_next_occurrence = false;

  [[nodiscard]] TimeReference today() const;
};

/// The value of `expression`, with its names looked up and its draws made. Throws `BadValue`.
Value evaluate(const Expression& expression, const Scope& scope);

}  // namespace heddle::detail
