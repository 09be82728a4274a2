#pragma once

#include <cstdint>
#include <vector>

#include "search/profile.hpp"
#include "search/sampler.hpp"

namespace heddle::detail {

/// The selectively uniform random walk (2025). Each run picks one shared object and makes every
/// order of the accesses to it equally likely: a draw from the accesses that remain, as the pilot
/// counted them, names the task that goes next, and others that reach the object wait for it.
class Surw final : public Sampler {
 public:
  explicit Surw(Dice& dice) : Sampler(dice) { hears_lone_steps = true; }

  void begin_run(const Profile& profile);
  void on_ready(TaskState& task) override;
  TaskState* pick_task() override;
  void on_lone_step(const TaskState& task) override { count_access(task); }

 private:
  /// A task of the pilot run. It may not exist yet in this one.
  struct Entrant {
    TaskState* held = nullptr;
    std::uint32_t slot = 0;     ///< In `held_`.
    std::uint32_t overdue = 0;  ///< Accesses made out of turn, whose tickets are still in the urn.
  };

  [[nodiscard]] bool competes(const TaskState& task) const;
  void count_access(const TaskState& task);
  void add_ticket(TaskId entrant);
  void prefetch_next() const;
  void draw_next();
  void release(TaskId entrant);

  const Profile* profile_ = nullptr;
  std::uint64_t object_ = 0;
  std::vector<TaskId> urn_;  ///< Shuffled, and drawn from the back.
  std::vector<Entrant> entrants_;
  std::vector<TaskId> entrant_of_;  ///< By task id.
  std::vector<TaskId> held_;
  TaskBag free_{rng_};
  TaskId next_ = 0;
  bool drawn_ = false;  ///< False once the urn is empty.
};

}  // namespace heddle::detail
