#pragma once

#include <sched.h>

#include <array>
#include <csignal>
#include <memory_resource>
#include <optional>
#include <utility>
#include <vector>

#include "base/rng.hpp"
#include "memory/memory_model.hpp"
#include "plain/host_state.hpp"
#include "plain/tls_blocks.hpp"
#include "plain/work_clock.hpp"

namespace heddle::detail::plain {

class Runtime;
struct MutexState;

using Destructor = void (*)(void*);

/// When a call stops waiting.
struct Expiry {
  Nanos time = never;
  bool on_wall_clock = false;  ///< It moves when the wall clock is set.
  bool is_valid = true;        ///< If not, the caller's `timespec` is out of range.
};

/// The wait that a thread is in, for others to cut short or to move.
struct Wait {
  /// Whether a signal that has a handler cuts it short. A wait for a lock goes on.
  [[nodiscard]] bool ends_on_signal() const {
    return op == Op::changed || (is_cancellable && op != Op::lock);
  }

  Expiry expiry{};
  Op op = Op::start;  ///< That of the step which blocks.
  bool is_cancellable = false;
};

/// The state of `pthread_cancel`.
struct CancelState {
  [[nodiscard]] bool is_due() const { return requested && enabled; }

  bool enabled = true;
  bool asynchronous = false;
  bool requested = false;
  /// It is in a call that is no cancellation point, but that asynchronous cancellation can unwind.
  bool can_unwind = false;
  std::uint32_t checkpoints_overdue = 0;
};

/// What a new thread takes over from the one that starts it.
struct Heritage {
  std::array<char, 16> name{};
  sigset_t blocked_signals{};
  const cpu_set_t* affinity = nullptr;  ///< Null for all processors.
  int policy = SCHED_OTHER;
  int priority = 0;
};

struct Thread;

/// A lock that a thread of a machine holds, or is in a call on. The machine's crash frees it, since
/// other nodes may share it only because they share the program's globals.
struct HeldLock {
  using Abandon = void (*)(Thread& holder, Location& location);

  Location* location;
  const SyncState* state;  ///< If the location has another by now, there is nothing to free.
  Abandon abandon;
};

/// A task as the C library's thread functions see it.
struct Thread : TaskMemory {
  Thread(Runtime& its_runtime, MemoryModel& its_memory, TaskState& its_task, TlsBlock& its_block)
      : TaskMemory(its_task, its_memory.storage),
        runtime(its_runtime),
        run(its_memory.run),
        memory(its_memory),
        block(its_block),
        destructors(&its_memory.storage),
        robust_mutexes(&its_memory.storage),
        held_locks(&its_memory.storage),
        cancellers(its_memory.storage) {}

  /// The thread behind another task of the same run.
  [[nodiscard]] Thread& thread_of(const TaskState& other) const {
    return static_cast<Thread&>(memory.order.memory_of(other));
  }

  void note_held(Location& location, HeldLock::Abandon abandon) {
    if (host->is_node()) [[unlikely]]
      held_locks.push_back({&location, location.sync, abandon});
  }
  void note_released(const Location& location, HeldLock::Abandon abandon) {
    if (held_locks.empty()) [[likely]]
      return;
    const auto held = std::ranges::find_if(held_locks, [&](const HeldLock& lock) {
      return lock.location == &location && lock.abandon == abandon;
    });
    if (held != held_locks.end()) held_locks.erase(held);
  }

  Runtime& runtime;
  Execution& run;
  MemoryModel& memory;
  TlsBlock& block;
  HostState* host = nullptr;
  bool in_runtime_before_watch = false;
  const void* call = nullptr;  ///< Its latest `Call`, which marks where heddle's frames begin.
  bool joinable = false;
  void* result = nullptr;
  std::pmr::vector<std::pair<Destructor, void*>> destructors;  ///< Of its `thread_local` objects.
  std::pmr::vector<MutexState*> robust_mutexes;                ///< Those that it holds.
  std::pmr::vector<HeldLock> held_locks;
  /// If not null, it is called as the thread ends, once its own code has all run.
  void (*after_destructors)(Thread&) = nullptr;
  const std::uint32_t* futex = nullptr;  ///< The one that it sleeps on.
  std::uint32_t futex_bits = 0;
  const void* futex_within_library =
      nullptr;  ///< One of the C library's own, while it is in a call on it.
  Wait wait;
  bool has_signal = false;      ///< One is pending that it is to handle.
  bool wait_was_cut = false;    ///< By a signal.
  bool in_system_call = false;  ///< A simulated one, which sees to signals itself.
  bool is_ending = false;
  CancelState cancel;
  VectorClock cancellers;
  /// A frame stands ready at which the unwinding of `pthread_exit` stops.
  bool can_exit = false;
  Gate* exited = &task.ended;  ///< What those who join it wait for.
  const Thread* joiner = nullptr;
  Stack visible_stack = task.fiber.stack;  ///< The part of its stack that it has asked for.
  std::size_t guard_size = 4096;
  Heritage heritage;
  std::uint64_t cpu_clock_readings = 0;
  WorkRecord work;
  std::optional<Rng> entropy;
};

/// Null outside the tasks of a run.
[[gnu::tls_model("initial-exec")]] extern constinit thread_local Thread* this_thread;

/// Set before any initialiser runs.
inline constinit bool has_own_malloc = false;

/// Stands at the top of each replaced function, and gives the calling thread. It is false where
/// the real function should be called: outside a run, within heddle's own code, and in a RapidCheck
/// generator. While it lives, the task is not cancelled.
class Call {
 public:
  Call() : self_(this_thread) {
    if (self_ == nullptr || self_->in_runtime || self_->run.in_generator()) {
      self_ = nullptr;
      return;
    }
    self_->in_runtime = true;
    self_->call = this;
    ++self_->task.shields;
  }
  Call(const Call&) = delete;
  Call& operator=(const Call&) = delete;
  ~Call() {
    if (self_ == nullptr) return;
    self_->in_runtime = false;
    --self_->task.shields;
  }

  explicit operator bool() const { return self_ != nullptr; }
  Thread& operator*() const { return *self_; }
  Thread* operator->() const { return self_; }

 private:
  Thread* self_;
};

/// Whether a report is being written. Descriptors, addresses and the names of files may depend on
/// the process, so a journal that is only compared with another must be without them.
inline bool is_reporting() {
  const JournalWriter* journal = this_thread->run.journal;
  return journal != nullptr && journal->takes_backtraces();
}

/// Ends the run without a verdict, because `self` has made a call that heddle cannot control.
[[noreturn]] void give_up(Thread& self, std::string_view call);

}  // namespace heddle::detail::plain
