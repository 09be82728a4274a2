#pragma once

#include <cstdint>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "kernel/operation.hpp"
#include "kernel/task_state.hpp"

namespace heddle::detail {

/// The same for tasks that run the same code under the same name, but for a number at its end.
std::uint64_t role_of(const TaskState& task);

/// Whether tasks compete over this kind of step. Nobody races to give a lock back.
constexpr bool is_access(Op op) { return op != Op::start && traits(op).effect != Effect::release; }

/// What one run showed of a program. Its lists are in order of first sight, never of keys.
class Profile {
 public:
  struct Shared {
    std::uint64_t key = 0;
    std::vector<TaskId> accesses{};  ///< Who made each, by the task's id in that run.
    bool written = false;
  };
  /// A kind of step that the tasks of one role take on one object.
  struct Place {
    std::uint64_t role = 0;
    std::uint64_t object = 0;
    Op op = Op::start;
  };
  struct Role {
    std::uint64_t key = 0;
    std::uint64_t most_steps = 0;
  };

  void clear();
  void add_step(const TaskState& task, bool contended);
  /// Keeps only the objects that several tasks used and one changed, and the places on them.
  void conclude();

  /// The id that the task with this key had; past the last id if there was none.
  [[nodiscard]] TaskId id_of(std::uint64_t task_key) const {
    const auto found = ids_.find(task_key);
    return found != ids_.end() ? found->second : task_count();
  }
  [[nodiscard]] TaskId task_count() const { return static_cast<TaskId>(role_by_task_.size()); }

  std::uint64_t steps = 0;
  std::uint64_t contended_steps = 0;  ///< Those at which another task was ready too.
  std::vector<Shared> objects;
  std::vector<Place> places;
  std::vector<Role> roles;

 private:
  std::unordered_map<std::uint64_t, TaskId> ids_;
  std::unordered_map<std::uint64_t, std::size_t> role_index_;
  std::unordered_set<std::uint64_t> seen_places_;
  std::vector<std::uint32_t> object_by_place_;
  std::vector<std::size_t> role_by_task_;
};

}  // namespace heddle::detail
