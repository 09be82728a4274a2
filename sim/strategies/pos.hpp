#pragma once

#include <cstdint>
#include <vector>

#include "strategies/sampler.hpp"

namespace heddle::detail {

/// Partial order sampling (Yuan et al., 2018). Each announced step has a random priority and the
/// best one runs. Then the steps on the same object get new priorities, while all others keep
/// theirs.
///
/// Only the best priority on each object is ever needed. With exponential priorities, lowest
/// first, the best of n new ones is one draw divided by n, so a crowd costs no more than one task.
class Pos final : public Sampler {
 public:
  using Sampler::Sampler;

  void begin_run();
  void on_ready(TaskState& task) override;
  TaskState* pick_task(bool all_runnable) override;

 private:
  /// The ready tasks whose pending steps are on one object.
  struct Group {
    TaskState* best = nullptr;
    std::uint32_t slot = 0;  ///< In the heap, while the group is not empty.
    std::vector<TaskState*> others{};
  };
  struct Entry {
    std::uint64_t priority = 0;
    std::uint32_t object = 0;
  };

  std::uint64_t exponential();
  void put(std::size_t slot, Entry entry);
  void raise(std::size_t slot, Entry entry);
  void sink_from_top(Entry entry);

  std::vector<Group> groups_;  ///< By object id.
  std::vector<Entry> heap_;
};

}  // namespace heddle::detail
