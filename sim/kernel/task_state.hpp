#pragma once

#include <cstdint>
#include <exception>
#include <heddle/clock.hpp>
#include <heddle/detail/object.hpp>
#include <string>
#include <vector>

#include "kernel/choice.hpp"
#include "kernel/fiber.hpp"
#include "kernel/spin_detector.hpp"

namespace heddle::detail {

class NodeState;

/// The id of the object that sleeps, yields and readings of the clock are steps on.
inline constexpr std::uint32_t clock_id = 1;

/// Beyond this many tasks, it pays to fetch their memory ahead.
inline constexpr std::size_t too_many_for_the_cache = 128;

/// The same for an object in every run. Only compare it: it may be an address.
inline std::uint64_t key_of(const Object& object) {
  return object.key != 0 ? object.key : reinterpret_cast<std::uintptr_t>(&object);
}

/// Where the scheduler keeps a task.
enum class Place : std::uint8_t {
  running,
  ready,     ///< With the strategy. Its gate may have shut since.
  parked,    ///< Waiting for its gate, its deadline or a cancellation.
  withheld,  ///< Spinning, and giving way.
  finished,
};

enum class Cancellation : std::uint8_t { none, requested, delivered };

/// A line of a scenario that a task is carrying out.
struct Site {
  std::string place;  ///< "order.yaml:5"
  std::string word;   ///< "put"
};

struct LocalValue {
  std::uint64_t slot;
  void* value;
  void (*destroy)(void*);
};

/// The part of a task that starts afresh in each run.
struct TaskFields {
  // The announced step.
  Gate* gate = nullptr;
  Object* object = nullptr;
  Nanos deadline = never;
  std::uint32_t object_id = 0;
  Op op = Op::start;
  bool cancellable = false;
  bool interrupted = false;  ///< Its deadline has come, or it is to be cancelled.
  Place place = Place::running;

  bool at_gate = false;  ///< It counts in `gate->ready`.
  bool has_timer = false;
  bool contends = false;  ///< It could go on as soon as it had announced the step.
  bool scripted = false;  ///< It is running no code of the user's: see `Kernel::set_ambient`.

  std::uint64_t steps = 0;  ///< Taken so far, stalls aside.
  TaskId id = 0;
  std::uint32_t parked_slot = 0;
  std::uint32_t shields = 0;
  SpinHistory spin;

  // Membership of a list of waiters, from which a notification picks.
  TaskList* enlisted = nullptr;
  std::uint32_t enlisted_slot = 0;
  void* relock = nullptr;  ///< The lock that a condition's waiter takes back.

  Cancellation cancellation = Cancellation::none;
  bool woke_spuriously = false;
  bool abandoned = false;
  bool detached = false;  ///< It may outlive the body.
  bool stalling = false;
  bool spared = false;   ///< By the fault `cancel`.
  bool crashed = false;  ///< Its node has.
  NodeState* node = nullptr;
  bool in_plain_call = false;     ///< Where it is never cancelled, and the extension needs no news.
  bool has_used_objects = false;  ///< The extension wants to hear of its next step.
  void* thread = nullptr;         ///< What the extension keeps for it.
  std::uint32_t steps_while_ending = 0;

  /// Derived from the parent's key and the order of its children, so no schedule changes it.
  std::uint64_t key = 0;
  std::uint32_t children = 0;
  std::uint32_t objects_made = 0;
  std::uint32_t backtrace = 0;  ///< In the journal, of the announced step.
  std::uint64_t woken_by = 0;   ///< The step that made the announced one possible, if any did.
  const Site* site = nullptr;

  Gate ended;
  /// Takes an exception that leaves the task. Without one, that fails the run.
  void (*on_error)(void* owner) = nullptr;
  void* owner = nullptr;
};

struct TaskState : TaskFields {
  [[nodiscard]] bool can_move() const { return (int{gate->open} | int{interrupted}) != 0; }
  [[nodiscard]] bool finished() const { return place == Place::finished; }
  /// It is unwinding after a crash, and must leave no mark.
  [[nodiscard]] bool is_dead() const { return crashed && cancellation == Cancellation::delivered; }
  [[nodiscard]] bool blocked() const {
    return place != Place::running && !finished() && !can_move();
  }

  /// With many tasks, a switch mostly waits for memory. These two fetch what it will need: the
  /// task's own fields, and once those are here, the top of its stack.
  void prefetch_fields() const {
    prefetch(this, 3);
    __builtin_prefetch(&fiber);
  }
  void prefetch_stack() const { prefetch(fiber.context, 9); }
  static void prefetch(const void* begin, int lines) {
#pragma GCC unroll 9
    for (int line = 0; line < lines; ++line)
      __builtin_prefetch(static_cast<const char*>(begin) + 64L * line);
  }

  Fiber fiber;
  void* closure = nullptr;
  void (*call)(void*) = nullptr;
  void (*destroy)(void*) = nullptr;
  std::uint64_t code = 0;  ///< Equal for tasks that run the same function.
  std::string name;
  std::vector<LocalValue> locals;
  std::vector<std::uint32_t> shared_locks;  ///< The ids of the locks that it holds as a reader.
  Object self{"task", nullptr};
};

}  // namespace heddle::detail
