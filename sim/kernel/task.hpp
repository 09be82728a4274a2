#pragma once

#include <cstdint>
#include <heddle/clock.hpp>
#include <heddle/detail/object.hpp>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "fiber/fiber.hpp"
#include "kernel/choice.hpp"
#include "kernel/spin_detector.hpp"

namespace heddle::detail {

struct Process;

/// The id of the object that sleeps, yields and readings of the clock are steps on.
inline constexpr std::uint32_t clock_id = 1;

/// Identifies an object from run to run. Only compare it: it may be an address.
inline std::uint64_t key_of(const Object& object) {
  return object.key != 0 ? object.key : reinterpret_cast<std::uintptr_t>(&object);
}

/// The step that a task has announced and waits to take. A running task keeps the `op` and the
/// `object_id` of the step that it took last.
struct PendingStep {
  Gate* gate = nullptr;
  Object* object = nullptr;  ///< Null once the step has been taken.
  Nanos deadline = never;
  std::uint64_t woken_by = 0;  ///< The number of the step that made this one possible, if any did.
  std::uint32_t object_id = 0;
  Op op = Op::start;
  bool cancellable = false;
  bool interrupted = false;  ///< Its deadline has come, or the task is to be cancelled.
  bool preemptible = false;  ///< It was runnable at once, so to pick another task is a preemption.
};

enum class TaskStatus : std::uint8_t {
  running,
  ready,     ///< In the strategy's ready set. Its gate may have shut since it got there.
  parked,    ///< Waiting for its gate, its deadline or a cancellation.
  spinning,  ///< Kept out of the ready set until another task has made progress.
  finished,
  // Once the run has ended, the scheduler is out of use and teardown keeps the status.
  awaiting_teardown,
  blocked_in_cleanup,
};

/// What the scheduler keeps of a task. Nothing else writes it while the run lasts.
struct SchedulingState {
  TaskStatus status = TaskStatus::running;
  bool counted_at_gate = false;  ///< It is one of its gate's `ready` tasks.
  bool paused = false;           ///< It is not runnable, whatever its pending step.
  std::uint32_t parked_slot = 0;
  TaskList* wait_queue = nullptr;  ///< Where a notification may pick it from.
  std::uint32_t wait_queue_slot = 0;
  SpinHistory spin;
};

enum class Cancellation : std::uint8_t { none, requested, delivered };

/// Whether a task's stack may be unwound, and if not, why.
enum class Unwinding : std::uint8_t {
  allowed,
  killed,     ///< Its process was killed.
  crashed,    ///< It got a fatal signal, and cannot even be resumed.
  abandoned,  ///< The run has ended, and unwinding it is not possible or not safe.
};

/// A line of a scenario that a task is carrying out.
struct Site {
  std::string location;  ///< "order.yaml:5"
  std::string word;      ///< "put"
  friend auto operator<=>(const Site&, const Site&) = default;
};

/// The value of one `TaskLocal` in one task.
struct LocalValue {
  std::uint64_t slot;
  void* value;
  void (*destroy)(void*);
};

/// The function that a task runs. It is stored at the top of the task's stack.
struct TaskBody {
  void* closure = nullptr;
  void (*call)(void*) = nullptr;
  void (*destroy)(void*) = nullptr;
  std::uint64_t code = 0;  ///< Equal for tasks that run the same function.
  /// Called with `owner` while an exception that left the task is being handled. Without it, such
  /// an exception fails the run.
  void (*on_error)(void* owner) = nullptr;
  void* owner = nullptr;
};

struct TaskState {
  TaskState(TaskId its_id, std::uint64_t its_key, Process& its_process, std::string_view its_name)
      : id(its_id),
        key(its_key),
        process(&its_process),
        name(its_name),
        self("task", name.c_str(), its_key + 1) {
    ended.holder = this;
  }

  /// Whether it could take its pending step now.
  [[nodiscard]] bool runnable() const {
    return (int{pending.gate->open} | int{pending.interrupted}) > int{scheduling.paused};
  }
  [[nodiscard]] bool running() const { return scheduling.status == TaskStatus::running; }
  [[nodiscard]] bool finished() const { return scheduling.status == TaskStatus::finished; }
  [[nodiscard]] bool blocked() const { return !running() && !finished() && !runnable(); }

  /// With many tasks, a switch mostly waits for memory. Call `prefetch_fields` first, and
  /// `prefetch_stack` once the fields have had time to arrive.
  void prefetch_fields() const { prefetch(this, 3); }
  void prefetch_stack() const { prefetch(fiber.context, 9); }

  // Every step uses the members up to `fiber`, which fit the three lines that are prefetched.
  PendingStep pending;
  SchedulingState scheduling;
  std::uint64_t steps = 0;  ///< Taken so far, stalls aside.
  TaskId id;
  std::uint32_t shields = 0;  ///< It is not cancelled while this is above zero.
  Cancellation cancellation = Cancellation::none;
  bool has_timer = false;  ///< Its deadline is in the timeline.
  bool woke_spuriously = false;
  Unwinding unwinding = Unwinding::allowed;
  bool detached = false;  ///< It may outlive the body.
  /// It is interpreting a scenario, and running none of the user's code.
  bool in_interpreter = false;
  bool owns_stack = false;    ///< Its stack is not the pool's.
  void* wait_data = nullptr;  ///< What a waiter leaves for the task that notifies it.
  Fiber fiber;

  /// Derived from the parent's key and the order of its children, so no schedule changes it.
  std::uint64_t key;
  std::uint32_t children = 0;
  std::uint32_t objects_made = 0;
  /// Replaces the deadline of the step that it is stalled before.
  std::optional<Nanos> deadline_after_stall;
  Nanos busy_time = 0;  ///< How much time has passed while it was spinning or at work.
  Process* process;
  const Site* site = nullptr;
  TaskBody body;
  std::string name;
  std::vector<LocalValue> locals;
  std::vector<std::uint32_t> shared_locks;  ///< The ids of the locks that it holds as a reader.
  Gate ended;                               ///< Opens when it finishes.
  Object self;                              ///< What joining and cancelling it are steps on.

 private:
  static void prefetch(const void* begin, int lines) {
#pragma GCC unroll 9
    for (int line = 0; line < lines; ++line)
      __builtin_prefetch(static_cast<const char*>(begin) + 64L * line);
  }
};

}  // namespace heddle::detail
