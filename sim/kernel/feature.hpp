// What a run has reached, for a search that learns.
#pragma once

#include <cstddef>
#include <cstdint>

namespace heddle::detail {

/// Each kind gets its own share of the search, so that one with endless variety drowns no other.
enum class FeatureKind : std::uint8_t {
  order,    ///< A step follows another task's on one object: a reads-from pair, or two locks.
  value,    ///< A step finds or leaves a value in an atomic, or an observable has one.
  atomics,  ///< The values of all atomics together.
  repeat,   ///< Something has happened so many times.
  code,     ///< A place in the code makes a plain access, and perhaps reads a small number.
  named,    ///< A state that the test has named, a `sometimes`, or all observables together.
  score,    ///< A number that the test wants high.
};
inline constexpr std::size_t feature_kinds = static_cast<std::size_t>(FeatureKind::score) + 1;

struct Feature {
  std::uint64_t key = 0;       ///< The same in every process.
  std::uint32_t position = 0;  ///< How many choices the run had made.
  FeatureKind kind = FeatureKind::order;
  double score = 0;
};

}  // namespace heddle::detail
