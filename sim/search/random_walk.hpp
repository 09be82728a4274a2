#pragma once

#include "search/profile.hpp"
#include "search/sampler.hpp"

namespace heddle::detail {

/// Every task that can run is as likely as any other to take the next step.
class RandomWalk : public Sampler {
 public:
  using Sampler::Sampler;

  void begin_run() { ready_.clear(); }
  void on_ready(TaskState& task) final { ready_.add(task); }
  TaskState* pick_task() override { return ready_.take(all_can_move); }
  TaskBag* plain_bag() override { return &ready_; }

 protected:
  TaskBag ready_{rng_};
};

/// A random walk that notes what it sees, for other strategies to learn from.
class Pilot final : public RandomWalk {
 public:
  explicit Pilot(Dice& dice) : RandomWalk(dice) { hears_lone_steps = true; }

  void begin_run(Profile& profile) {
    RandomWalk::begin_run();
    profile_ = &profile;
    profile.clear();
  }
  TaskState* pick_task() override {
    TaskState* task = ready_.take(all_can_move);
    if (task->can_move()) profile_->add_step(*task, !ready_.empty());
    return task;
  }
  void on_lone_step(const TaskState& task) override { profile_->add_step(task, false); }
  TaskBag* plain_bag() override { return nullptr; }

 private:
  Profile* profile_ = nullptr;
};

}  // namespace heddle::detail
