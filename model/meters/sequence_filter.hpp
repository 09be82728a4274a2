#pragma once

#include <cstdint>
#include <set>

namespace heddle::model {

/// Knows which readings have been handled, so that a duplicate counts once.
class SequenceFilter {
 public:
  struct State {
    std::uint64_t all_below = 0;
    std::set<std::uint64_t> others{};
  };

  virtual ~SequenceFilter() = default;

  [[nodiscard]] virtual bool is_new(std::uint64_t sequence) const {
    return sequence >= state.all_below && !state.others.contains(sequence);
  }
  void add(std::uint64_t sequence) {
    if (sequence >= state.all_below) state.others.insert(sequence);
    while (state.others.erase(state.all_below) != 0) ++state.all_below;
  }

  State state;
};

}  // namespace heddle::model
