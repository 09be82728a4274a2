#include "search/reversible_races.hpp"

#include <algorithm>
#include <map>
#include <unordered_map>

namespace heddle::detail {
namespace {

/// For each task, one more than the index of its last step that happens before.
class StepClock {
 public:
  [[nodiscard]] bool covers(TaskId task, std::size_t step) const {
    return task < times_.size() && times_[task] > step;
  }
  /// Whether it covers any step after `step`.
  [[nodiscard]] bool passes(std::size_t step) const {
    return std::ranges::any_of(times_, [&](std::size_t time) { return time > step + 1; });
  }
  void advance(TaskId task, std::size_t step) {
    if (task >= times_.size()) times_.resize(task + 1);
    times_[task] = step + 1;
  }
  void join(const StepClock& other) {
    if (other.times_.size() > times_.size()) times_.resize(other.times_.size());
    for (std::size_t task = 0; task < other.times_.size(); ++task)
      times_[task] = std::max(times_[task], other.times_[task]);
  }

 private:
  std::vector<std::size_t> times_;
};

class RaceFinder {
 public:
  RaceFinder(std::span<const TrackedStep> steps, const RaceHandler& handler)
      : steps_(steps), handler_(handler) {}

  void run(std::size_t first_new) {
    for (std::size_t index = 0; index < steps_.size(); ++index) {
      const TrackedStep& step = steps_[index];
      const std::vector<std::size_t> conflicts = conflicts_of(step);
      if (index >= first_new) report_races(step, conflicts);
      append(step, conflicts);
      // A step that stays blocked might not have been, had it come earlier.
      for (const Transition& next : step.waiting) {
        if (index >= first_new) report_races(next, conflicts_of(next));
      }
      // Whatever the order so far, all of it comes before time moves.
      if (step.then_idle) uses_.clear();
    }
  }

 private:
  struct Uses {
    std::vector<std::size_t> all;
    std::vector<std::size_t> writes;
  };

  [[nodiscard]] bool precedes(std::size_t step, const StepClock& clock) const {
    return clock.covers(steps_[step].task, step);
  }

  /// The conflicting steps that the task of `next` knows nothing of, latest first.
  std::vector<std::size_t> conflicts_of(const Transition& next) {
    const StepClock& known = task_clocks_[next.task];
    std::vector<std::size_t> conflicts;
    for (const auto [object, writes] : next.footprint.touches) {
      const Uses& uses = uses_[object];
      const std::vector<std::size_t>& earlier = writes ? uses.all : uses.writes;
      for (auto step = earlier.rbegin(); step != earlier.rend(); ++step) {
        if (!precedes(*step, known)) {
          conflicts.push_back(*step);
        } else if (std::ranges::binary_search(uses.writes, *step)) {
          break;
        }
      }
    }
    std::ranges::sort(conflicts, std::greater());
    conflicts.erase(std::unique(conflicts.begin(), conflicts.end()), conflicts.end());
    return conflicts;
  }

  void append(const TrackedStep& step, const std::vector<std::size_t>& conflicts) {
    const std::size_t index = clocks_.size();
    StepClock& clock = task_clocks_[step.task];
    for (const std::size_t conflict : conflicts) {
      if (!precedes(conflict, clock)) clock.join(clocks_[conflict]);
    }
    own_past_.push_back(clock);
    clock.advance(step.task, index);
    clocks_.push_back(clock);
    for (const TaskId task : step.enabled) task_clocks_[task].join(clocks_.back());
    for (const auto [object, writes] : step.footprint.touches) {
      uses_[object].all.push_back(index);
      if (writes) uses_[object].writes.push_back(index);
    }
  }

  void report_races(const Transition& next, const std::vector<std::size_t>& conflicts) {
    StepClock hidden;  // Races behind another are found once that one has been reversed.
    bool open = next.gate_open;
    for (const std::size_t conflict : conflicts) {
      // Only steps on the own object of `next` toggle its gate, and all of those are conflicts.
      open ^= std::ranges::count(steps_[conflict].toggled, next.gate) % 2 == 1;
      if (precedes(conflict, hidden)) continue;
      const bool passable = next.gate == 0 || open;
      if (!passable && !next.cancelled && steps_[conflict].object == next.object) continue;
      handler_(conflict, initials(conflict, next, conflicts));
      const bool certain =
          next.gate == 0 ||
          (open && !next.cancelled && (next.gate_open || steps_[conflict].object == next.object));
      if (certain) hidden.join(clocks_[conflict]);
    }
  }

  /// Of the steps after `race` that do not depend on it, followed by `next`: the tasks of those
  /// that depend on none of the others either.
  std::vector<TaskId> initials(std::size_t race, const Transition& next,
                               const std::vector<std::size_t>& conflicts) {
    const auto independent = [&](std::size_t step) {
      return step > race && !precedes(race, clocks_[step]);
    };
    std::vector<TaskId> tasks;
    if (!task_clocks_[next.task].passes(race) && std::ranges::none_of(conflicts, independent))
      tasks.push_back(next.task);
    for (std::size_t step = race + 1; step < clocks_.size(); ++step) {
      if (independent(step) && !own_past_[step].passes(race)) tasks.push_back(steps_[step].task);
    }
    return tasks;
  }

  std::span<const TrackedStep> steps_;
  const RaceHandler& handler_;
  std::vector<StepClock> clocks_;    ///< Of each step so far.
  std::vector<StepClock> own_past_;  ///< The same, without the step itself.
  std::map<TaskId, StepClock> task_clocks_;
  std::unordered_map<std::uint32_t, Uses> uses_;
};

}  // namespace

void find_races(std::span<const TrackedStep> steps, std::size_t first_new,
                const RaceHandler& handler) {
  RaceFinder(steps, handler).run(first_new);
}

}  // namespace heddle::detail
