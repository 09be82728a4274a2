#pragma once

#include <cstdint>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "kernel/operation.hpp"
#include "kernel/task.hpp"

namespace heddle::detail {

/// A number that tasks share if they run the same code under the same name, digits at its end
/// aside.
std::uint64_t role_of(const TaskState& task);

/// Whether tasks compete over this kind of step. Nobody races to give a lock back.
constexpr bool is_access(Op op) { return op != Op::start && traits(op).effect != Effect::release; }

/// What the pilot run of a batch showed of a program, for the other runs to learn from. Its lists
/// are in order of first sight, never of keys.
struct Profile {
  /// An object that several tasks used, and one changed.
  struct SharedObject {
    std::uint64_t key = 0;
    std::vector<TaskId> accesses{};  ///< Who made each, by the task's id in that run.
  };
  /// A kind of step that the tasks of one role take on one shared object.
  struct AccessPoint {
    std::uint64_t role = 0;
    std::uint64_t object = 0;
    Op op = Op::start;
  };
  struct Role {
    std::uint64_t key = 0;
    std::uint64_t most_steps = 0;
  };

  /// The id that the task with this key had; `task_count` if there was none.
  [[nodiscard]] TaskId id_of(std::uint64_t task_key) const {
    const auto found = task_ids.find(task_key);
    return found != task_ids.end() ? found->second : task_count;
  }

  /// All but a random walk can starve a task for ever, which would look like a bug. So a run that
  /// grows this long goes on as one.
  [[nodiscard]] std::uint64_t steps_before_fairness() const { return 4 * steps + 1000; }

  std::uint64_t steps = 0;
  std::uint64_t contended_steps = 0;  ///< Those at which another task was ready too.
  TaskId task_count = 0;
  std::unordered_map<std::uint64_t, TaskId> task_ids;  ///< By key.
  std::vector<SharedObject> objects;
  std::vector<AccessPoint> access_points;
  std::vector<Role> roles;
};

/// Builds a profile from the steps of a run.
class Profiler {
 public:
  void add_step(const TaskState& task, bool contended);
  /// Call it once, after the last step.
  Profile finish();

 private:
  struct UsedObject : Profile::SharedObject {
    bool written = false;
  };

  Profile profile_;
  std::vector<UsedObject> objects_;  ///< By id.
  /// Each with the id of its object.
  std::vector<std::pair<Profile::AccessPoint, std::uint32_t>> access_points_;
  std::unordered_set<std::uint64_t> seen_access_points_;
  std::unordered_map<std::uint64_t, std::size_t> role_index_;
  std::vector<std::size_t> role_by_task_;
};

}  // namespace heddle::detail
