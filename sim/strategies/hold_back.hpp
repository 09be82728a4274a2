#pragma once

#include <cstdint>
#include <vector>

#include "strategies/profile.hpp"
#include "strategies/sampler.hpp"
#include "strategies/task_bag.hpp"

namespace heddle::detail {

/// Picks up to three points in the code, and makes every task that reaches one wait until nothing
/// else can run. Where many tasks run the same code, a bug often needs all of them to be late, and
/// a strategy that treats them one by one almost never arranges that.
class HoldBack final : public Sampler {
 public:
  using Sampler::Sampler;

  void begin_run(const Profile& profile);
  void on_ready(TaskState& task) override;
  TaskState* pick_task(bool all_runnable) override;

 private:
  static constexpr std::size_t most_holds = 3;

  /// Either an access point, or a number of steps into the life of a role.
  struct Hold {
    Profile::AccessPoint point{};
    bool by_step = false;
    std::uint64_t step = 0;
  };

  std::vector<Hold> holds_;
  std::vector<std::uint64_t> roles_;  ///< By task id.
  /// The free tasks, then those at each hold. A later hold lasts longer.
  std::vector<TaskBag> tiers_{most_holds + 1, TaskBag(rng_)};
};

}  // namespace heddle::detail
