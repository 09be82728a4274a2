#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "values/spelling.hpp"

namespace heddle::detail {

/// The end of a message about an unknown word: `; did you mean "x"?` or `; choose from x, y`.
std::string suggestion(std::string_view word, const std::vector<std::string>& known);

template <class Specs>
std::vector<std::string> names_of(const Specs& specs) {
  std::vector<std::string> names;
  for (const auto& spec : specs) names.emplace_back(spec.name);
  return names;
}

/// The spec whose name is `word`, in any letter case; null if there is none.
template <class Specs>
const typename Specs::value_type* find_named(const Specs& specs, std::string_view word) {
  const std::string plain = folded(word);
  for (const auto& spec : specs) {
    if (folded(spec.name) == plain) return &spec;
  }
  return nullptr;
}

}  // namespace heddle::detail
