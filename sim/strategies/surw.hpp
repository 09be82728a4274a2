#pragma once

#include <cstdint>
#include <vector>

#include "strategies/profile.hpp"
#include "strategies/sampler.hpp"
#include "strategies/task_bag.hpp"

namespace heddle::detail {

/// The selectively uniform random walk (2025). Each run picks one shared object and makes every
/// order of the accesses to it equally likely: a draw from the accesses that remain, as the pilot
/// counted them, names the task that goes next, and others that reach the object wait for it.
class Surw final : public Sampler {
 public:
  using Sampler::Sampler;

  void begin_run(const Profile& profile);
  void on_ready(TaskState& task) override;
  TaskState* pick_task(bool all_runnable) override;
  bool on_lone_step(TaskState& task) override;
  [[nodiscard]] bool follows_lone_steps() const override { return true; }

 private:
  /// A task of the pilot run. It may not exist yet in this one.
  struct PilotTask {
    TaskState* held = nullptr;  ///< The task in this run, while it waits for its turn.
    std::uint32_t slot = 0;     ///< In `held_`.
    std::uint32_t overdue = 0;  ///< Accesses made out of turn, whose tickets are still in the urn.
  };

  [[nodiscard]] bool competes(const TaskState& task) const;
  void count_access(const TaskState& task);
  void add_ticket(TaskId pilot_id);
  void draw_next();
  void release(TaskId pilot_id);

  const Profile* profile_ = nullptr;
  std::uint64_t object_ = 0;
  /// One ticket for each access that remains: the id that its task had in the pilot run. It is
  /// shuffled, and drawn from the back.
  std::vector<TaskId> urn_;
  std::vector<PilotTask> pilot_tasks_;
  std::vector<TaskId> pilot_id_of_;  ///< By task id.
  std::vector<TaskId> held_;
  TaskBag free_{rng_};
  TaskId next_ = 0;
  bool drawn_ = false;  ///< False once the urn is empty.
};

}  // namespace heddle::detail
