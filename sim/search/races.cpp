#include "search/races.hpp"

#include <algorithm>
#include <map>
#include <unordered_map>

namespace heddle::detail {
namespace {

/// For each task, one more than the index of its last step that happens before.
class VectorClock {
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
  void join(const VectorClock& other) {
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
      const std::vector<std::size_t> rivals = rivals_of(step);
      if (index >= first_new) report_races(step, rivals);
      append(step, rivals);
      if (!step.then_quiet) continue;
      // A step that stays blocked might not have been, had it come earlier.
      for (const Move& move : step.waiting) {
        if (index >= first_new) report_races(move, rivals_of(move));
      }
      // Whatever the order so far, all of it comes before time moves.
      uses_.clear();
    }
  }

 private:
  struct Uses {
    std::vector<std::size_t> all;
    std::vector<std::size_t> writes;
  };

  [[nodiscard]] bool precedes(std::size_t step, const VectorClock& clock) const {
    return clock.covers(steps_[step].task, step);
  }

  /// The conflicting steps that the move's task knows nothing of, latest first.
  std::vector<std::size_t> rivals_of(const Move& move) {
    const VectorClock& known = task_clocks_[move.task];
    std::vector<std::size_t> rivals;
    for (const auto [object, writes] : move.footprint.touches()) {
      const Uses& uses = uses_[object];
      const std::vector<std::size_t>& earlier = writes ? uses.all : uses.writes;
      for (auto step = earlier.rbegin(); step != earlier.rend(); ++step) {
        if (!precedes(*step, known)) {
          rivals.push_back(*step);
        } else if (std::ranges::binary_search(uses.writes, *step)) {
          break;
        }
      }
    }
    std::ranges::sort(rivals, std::greater());
    rivals.erase(std::unique(rivals.begin(), rivals.end()), rivals.end());
    return rivals;
  }

  void append(const TrackedStep& step, const std::vector<std::size_t>& rivals) {
    const std::size_t index = clocks_.size();
    VectorClock& clock = task_clocks_[step.task];
    for (const std::size_t rival : rivals) {
      if (!precedes(rival, clock)) clock.join(clocks_[rival]);
    }
    own_past_.push_back(clock);
    clock.advance(step.task, index);
    clocks_.push_back(clock);
    for (const TaskId task : step.enabled) task_clocks_[task].join(clocks_.back());
    for (const auto [object, writes] : step.footprint.touches()) {
      uses_[object].all.push_back(index);
      if (writes) uses_[object].writes.push_back(index);
    }
  }

  void report_races(const Move& move, const std::vector<std::size_t>& rivals) {
    VectorClock hidden;  // Races behind another are found once that one has been reversed.
    bool open = move.gate_open;
    for (const std::size_t rival : rivals) {
      // Only steps on the move's own object toggle its gate, and all of those are rivals.
      open ^= std::ranges::count(steps_[rival].toggled, move.gate) % 2 == 1;
      if (precedes(rival, hidden)) continue;
      const bool passable = move.gate == nullptr || open;
      if (!passable && !move.cancelled && steps_[rival].object == move.object) continue;
      handler_(rival, starters(rival, move, rivals));
      const bool certain =
          move.gate == nullptr ||
          (open && !move.cancelled && (move.gate_open || steps_[rival].object == move.object));
      if (certain) hidden.join(clocks_[rival]);
    }
  }

  /// Of the steps after `race` that do not depend on it, followed by `move`: the tasks of those
  /// that depend on none of the others either.
  std::vector<TaskId> starters(std::size_t race, const Move& move,
                               const std::vector<std::size_t>& rivals) {
    const auto independent = [&](std::size_t step) {
      return step > race && !precedes(race, clocks_[step]);
    };
    std::vector<TaskId> tasks;
    if (!task_clocks_[move.task].passes(race) && std::ranges::none_of(rivals, independent))
      tasks.push_back(move.task);
    for (std::size_t step = race + 1; step < clocks_.size(); ++step) {
      if (independent(step) && !own_past_[step].passes(race)) tasks.push_back(steps_[step].task);
    }
    return tasks;
  }

  std::span<const TrackedStep> steps_;
  const RaceHandler& handler_;
  std::vector<VectorClock> clocks_;    ///< Of each step so far.
  std::vector<VectorClock> own_past_;  ///< The same, without the step itself.
  std::map<TaskId, VectorClock> task_clocks_;
  std::unordered_map<std::uint32_t, Uses> uses_;
};

}  // namespace

void Footprint::add(std::uint32_t object, bool writes) {
  const auto known = std::ranges::find(touches_, object, &Touch::object);
  if (known == touches_.end()) {
    touches_.push_back({object, writes});
  } else {
    known->writes |= writes;
  }
}

void Footprint::add(const Footprint& other) {
  for (const Touch& touch : other.touches_) add(touch.object, touch.writes);
}

bool Footprint::conflicts_with(const Footprint& other) const {
  return std::ranges::any_of(touches_, [&](const Touch& mine) {
    const auto theirs = std::ranges::find(other.touches_, mine.object, &Touch::object);
    return theirs != other.touches_.end() && (mine.writes || theirs->writes);
  });
}

void find_races(std::span<const TrackedStep> steps, std::size_t first_new,
                const RaceHandler& handler) {
  RaceFinder(steps, handler).run(first_new);
}

}  // namespace heddle::detail
