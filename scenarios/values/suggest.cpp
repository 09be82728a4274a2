#include "values/suggest.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>

namespace heddle::detail {
namespace {

/// Insertions, deletions, substitutions and swaps of neighbours.
std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> before(to.size() + 1);
  std::vector<std::size_t> last = before;
  std::vector<std::size_t> row = before;
  std::iota(last.begin(), last.end(), 0);
  for (std::size_t i = 1; i <= from.size(); ++i) {
    row[0] = i;
    for (std::size_t j = 1; j <= to.size(); ++j) {
      row[j] =
          std::min({last[j] + 1, row[j - 1] + 1, last[j - 1] + (from[i - 1] == to[j - 1] ? 0 : 1)});
      if (i > 1 && j > 1 && from[i - 1] == to[j - 2] && from[i - 2] == to[j - 1]) {
        row[j] = std::min(row[j], before[j - 2] + 1);
      }
    }
    before.swap(last);
    last.swap(row);
  }
  return last.back();
}

}  // namespace

std::string suggestion(std::string_view word, const std::vector<std::string>& known) {
  constexpr std::size_t longest_word = 64;
  constexpr std::size_t max_compared = 200;
  constexpr std::size_t max_listed = 24;
  const std::string plain = folded(word.substr(0, longest_word));
  const std::string* nearest = nullptr;
  std::size_t best = plain.size() / 3 + 1 + (plain.size() < 3 ? 1 : 0);
  for (std::size_t index = 0; index < std::min(known.size(), max_compared); ++index) {
    const std::size_t distance = edit_distance(plain, folded(known[index].substr(0, longest_word)));
    if (distance >= best) continue;
    best = distance;
    nearest = &known[index];
  }
  if (nearest != nullptr) return fmt::format("; did you mean \"{}\"?", *nearest);
  if (known.empty() || known.size() > max_listed) return "";
  return fmt::format("; choose from {}", fmt::join(known, ", "));
}

}  // namespace heddle::detail
