#pragma once

#include "strategies/profile.hpp"
#include "strategies/sampler.hpp"
#include "strategies/task_bag.hpp"

namespace heddle::detail {

/// Every task that can run is as likely as any other to take the next step.
class RandomWalk : public Sampler {
 public:
  using Sampler::Sampler;

  void begin_run() { ready_.clear(); }
  void on_ready(TaskState& task) final { ready_.add(task); }
  TaskState* pick_task(bool all_runnable) override { return ready_.take(all_runnable); }

 protected:
  TaskBag ready_{rng_};
};

/// The first run of a batch: a random walk that builds a profile of the program.
class Pilot final : public RandomWalk {
 public:
  using RandomWalk::RandomWalk;

  TaskState* pick_task(bool all_runnable) override {
    TaskState* task = ready_.take(all_runnable);
    if (task->runnable()) profiler_.add_step(*task, !ready_.empty());
    return task;
  }
  bool on_lone_step(TaskState& task) override {
    profiler_.add_step(task, false);
    return true;
  }
  [[nodiscard]] bool follows_lone_steps() const override { return true; }
  Profile finish() { return profiler_.finish(); }

 private:
  Profiler profiler_;
};

}  // namespace heddle::detail
