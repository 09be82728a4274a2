// What one run has got to, for warnings and for coverage. None of it steers the run.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace heddle::detail {

/// A condition that the test has named with `sometimes`, or a fault that the code has asked about.
struct Situation {
  std::string name;
  bool reached = false;
};

/// The situation of that name, which is added if it is not there.
inline Situation& situation_named(std::vector<Situation>& situations, std::string_view name) {
  const auto known = std::ranges::find(situations, name, &Situation::name);
  return known != situations.end() ? *known : situations.emplace_back(Situation{std::string(name)});
}

/// The least and the most of some numbers. It starts empty.
struct Span {
  [[nodiscard]] bool empty() const { return least > most; }
  void add(const Span& other) {
    least = std::min(least, other.least);
    most = std::max(most, other.most);
  }

  std::int64_t least = INT64_MAX;
  std::int64_t most = INT64_MIN;
};

/// Marks and ranges have numbers from 0, to which the run's body gives their meaning.
struct Reach {
  std::vector<std::uint32_t> marks;  ///< Those that were reached, each once.
  std::vector<std::pair<std::uint32_t, std::string>> errors;  ///< Thrown at a mark, each once.
  std::vector<Span> ranges;
  /// Reached if it struck. Kept only if the rules name a fault.
  std::vector<Situation> faults;
};

}  // namespace heddle::detail
