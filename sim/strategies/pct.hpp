#pragma once

#include <cstdint>
#include <vector>

#include "strategies/profile.hpp"
#include "strategies/sampler.hpp"

namespace heddle::detail {

/// Probabilistic concurrency testing (Burckhardt et al., 2010). Tasks have random priorities and
/// the highest runs; at a few random steps, the running task drops below all others. The length
/// of a run comes from the pilot, and the depth varies from run to run.
class Pct final : public Sampler {
 public:
  using Sampler::Sampler;

  void begin_run(const Profile& profile);
  void on_ready(TaskState& task) override;
  TaskState* pick_task(bool all_runnable) override;

 private:
  struct Entry {
    std::uint64_t priority;
    TaskState* task;
    bool operator<(const Entry& other) const { return priority < other.priority; }
  };

  TaskState* take_highest();

  std::vector<std::uint64_t> priorities_;
  std::vector<Entry> heap_;
  /// The task that ran last usually runs next, so it is kept out of the heap.
  TaskState* newest_ = nullptr;
  std::vector<std::uint64_t> change_points_;  ///< In contended steps, latest first.
  std::uint64_t contended_steps_ = 0;
};

}  // namespace heddle::detail
