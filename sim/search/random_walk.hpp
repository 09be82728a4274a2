#pragma once

#include <vector>

#include "search/profile.hpp"
#include "search/sampler.hpp"

namespace heddle::detail {

/// Every task that can run is as likely as any other to take the next step.
class RandomWalk : public Sampler {
 public:
  using Sampler::Sampler;

  void begin_run() { ready_.clear(); }
  void on_ready(TaskState& task) final { ready_.push_back(&task); }
  TaskState* pick_task() override { return take_any(ready_); }

 protected:
  std::vector<TaskState*> ready_;
};

/// A random walk that notes what it sees, for other strategies to learn from.
class Pilot final : public RandomWalk {
 public:
  using RandomWalk::RandomWalk;

  void begin_run(Profile& profile) {
    RandomWalk::begin_run();
    profile_ = &profile;
    profile.clear();
  }
  TaskState* pick_task() override {
    TaskState* task = take_any(ready_);
    if (task->can_move()) profile_->add_step(*task, !ready_.empty());
    return task;
  }

 private:
  Profile* profile_ = nullptr;
};

}  // namespace heddle::detail
