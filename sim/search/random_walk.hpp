#pragma once

#include <vector>

#include "search/sampler.hpp"

namespace heddle::detail {

/// Every task that can run is as likely as any other to take the next step.
class RandomWalk final : public Sampler {
 public:
  void begin_run(std::uint64_t seed) override {
    Sampler::begin_run(seed);
    ready_.clear();
  }
  void on_ready(TaskState& task) override { ready_.push_back(&task); }
  TaskState* pick_task() override {
    TaskState*& slot = ready_[ready_.size() == 1 ? 0 : rng_.below(ready_.size())];
    TaskState* task = slot;
    slot = ready_.back();
    ready_.pop_back();
    return task;
  }

 private:
  std::vector<TaskState*> ready_;
};

}  // namespace heddle::detail
