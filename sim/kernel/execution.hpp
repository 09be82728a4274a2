#pragma once

#include <cstdint>
#include <functional>
#include <heddle/task.hpp>

#include "base/real_lock.hpp"
#include "kernel/choice_log.hpp"
#include "kernel/engine.hpp"
#include "kernel/idle.hpp"
#include "kernel/journal_writer.hpp"
#include "kernel/operation.hpp"
#include "kernel/outcome.hpp"
#include "kernel/scheduler.hpp"
#include "kernel/task_table.hpp"
#include "kernel/timeline.hpp"
#include "kernel/watches.hpp"

namespace heddle::detail {

class FeatureLog;
class OwnAtomics;

using Body = std::function<void()>;

/// Why a step came to be taken.
enum class Wake : std::uint8_t { opened, timed_out, cancelled };

/// Unwinds the tasks of a run that has ended.
struct RunEnded {};

enum class Phase : std::uint8_t {
  running,
  ended,      ///< The verdict is in. The current task has yet to hand over to the host.
  unwinding,  ///< The host resumes the unfinished tasks, one by one, to unwind them.
};

/// Injects faults into code that never asked about one. faults/ has the implementation.
class FaultSource {
 public:
  /// Whether `before_step` has anything to do in this run.
  [[nodiscard]] virtual bool follows_steps() const = 0;
  /// Runs on `task` before it announces a step. It may take steps itself.
  virtual void before_step(TaskState& task, Op next) = 0;
  /// For a run that does not end: more words on how long it has been left in peace, or "".
  [[nodiscard]] virtual std::string describe_calm() const = 0;
  /// From now on, what it draws for a sampler follows from this seed.
  virtual void reseed(std::uint64_t seed) = 0;

 protected:
  ~FaultSource() = default;
};

/// Who makes a run's choices, and whether they are all kept.
struct Steering {
  Strategy* strategy;
  /// Takes over from `strategy` after `fallback_after` steps.
  Strategy* fallback = nullptr;
  std::uint64_t fallback_after = UINT64_MAX;
  /// The run can be made again if it fails, so a very long one need keep only a digest.
  bool may_forget_choices = false;
};

/// The run that this OS thread is making, if any.
[[gnu::tls_model("initial-exec")]] extern constinit thread_local Execution* current_run;

/// One run: its parts, and the step that joins them. The other files of this folder build on it
/// with free functions: spawning, waiting, cancellation, choosing, failure and teardown.
class Execution {
 public:
  /// The engine, the rules, the strategies and the outcome must outlive it. `its_outcome` must be
  /// fresh, and is complete once this has been destroyed.
  Execution(Engine& its_engine, const Rules& its_rules, const Steering& steering,
            Outcome& its_outcome);
  Execution(const Execution&) = delete;
  Execution& operator=(const Execution&) = delete;

  /// Runs `body` as the first task, until the run has ended. Call it once.
  void run(const Body& body);

  /// Throws `std::logic_error`, naming `user`, outside a run.
  static Execution& current(const char* user) {
    if (current_run == nullptr) [[unlikely]]
      throw_outside_run(user);
    return *current_run;
  }

  /// Differs from that of every other run of this process.
  [[nodiscard]] std::uint64_t id() const { return id_; }
  [[nodiscard]] Phase phase() const { return phase_; }
  [[nodiscard]] bool ended() const { return phase_ != Phase::running; }
  [[nodiscard]] bool in_task() const { return current_ != nullptr; }
  /// The task whose stack is in use.
  [[nodiscard]] TaskState& task() const { return *current_; }
  [[nodiscard]] std::uint64_t steps() const { return choices.steps(); }
  [[nodiscard]] Nanos now() const { return timeline.now(); }
  /// Whether text for the journal is wanted just now. If so, `journal` is not null.
  [[nodiscard]] bool recording() const {
    return journal != nullptr && !ended() && !watches.active();
  }
  /// The same, and the journal is for a report, not to be compared with another.
  [[nodiscard]] bool reporting() const { return recording() && journal->takes_backtraces(); }
  /// Calls `work` as heddle's own code, so that its calls and accesses are not the program's.
  void unobserved(const std::function<void()>& work) const {
    engine.threads ? engine.threads->call_unobserved(work) : work();
  }

  /// Announces a step and returns when it is this task's turn: the gate is open, the deadline has
  /// come or the task is cancelled. No other task runs between that and the caller's next step.
  Wake step(Object& object, Op op, Gate& gate, Nanos deadline = never);
  Wake step(Object& object, Op op) { return step(object, op, scheduler.open_gate()); }
  /// Says that the current step has changed nothing, which is how spinning is recognised.
  void mark_idle() { scheduler.set_effect(Effect::idle); }

  /// Gives `object` its id. True on its first use in this run, when state that an earlier run left
  /// in it should be dropped.
  bool register_object(Object& object) {
    if (object.run == id_) [[likely]]
      return false;
    if (watches.plotting()) return true;
    object.run = id_;
    object.id = ++objects_;
    object.pending = 0;
    return true;
  }
  /// Says that the current step also reads or writes another object.
  void touch(Object& object, bool writes) {
    if (watches.plotting()) return;
    register_object(object);
    observers.notify(&StepObserver::on_touch, &object, writes);
  }
  /// Says that the current step may read or write anything at all.
  void touch_everything() const { observers.notify(&StepObserver::on_touch, nullptr, true); }

  /// Takes a lock that other OS threads share, for a RapidCheck generator. Until `leave_generator`,
  /// a step is misuse.
  void enter_generator(RealLock& lock);
  void leave_generator();
  [[nodiscard]] bool in_generator() const { return generator_lock_ != nullptr; }

  // For the rest of the kernel.

  /// Makes this the pending step of `task`, without scheduling it.
  void announce(TaskState& task, Object& object, Op op, Gate& gate, Nanos deadline);
  /// Runs on a task that has been picked, and tells it why.
  Wake begin_step(TaskState& task);
  /// Picks the task that takes the next step, and records that. `preemptible` is the current task,
  /// if it could go on. Null if the run has ended.
  TaskState* pick_next(const TaskState* preemptible);
  /// Suspends the caller and resumes `next`. Null stands for the host.
  void switch_to(TaskState* next);
  /// Leaves the current task's stack for good, and resumes `next`. Null stands for the host.
  [[noreturn]] void exit_to(TaskState* next);
  /// Gives the run its ending, unless it has one. The caller goes on.
  void end(Ending ending);
  /// Replaces the steering. A new strategy must know of the ready tasks already.
  void steer(const Steering& steering);
  /// From now on a sampled run is a random walk, which starves no task.
  void schedule_fairly() {
    if (steering_.fallback != nullptr && &scheduler.strategy() != steering_.fallback)
      scheduler.replace_strategy(*steering_.fallback);
  }
  /// Call it whenever the answer of `Watches::active`, `Watches::has` or
  /// `FaultSource::follows_steps` may have changed.
  void update_interception();
  /// Whether something has to be done before each step, which rules out the shortcut.
  [[nodiscard]] bool intercepts_steps() const { return intercepts_steps_; }

  Engine& engine;
  const Rules& rules;
  Outcome& outcome;
  ChoiceLog choices;
  Observers observers;
  TaskTable tasks;
  Scheduler scheduler;
  Timeline timeline;
  Watches watches{*this};
  IdleState idle;
  const Boot* boot = &first_boot;
  /// Some thread has a signal to handle. Call `update_interception` after changing it.
  bool has_signals = false;
  FaultSource* faults = nullptr;
  JournalWriter* journal = nullptr;
  FeatureLog* features = nullptr;
  OwnAtomics* own_atomics = nullptr;
  Object clock{"clock", nullptr, UINT64_MAX};
  /// If not null, every step of the user's code counts as writing this object. It stands for plain
  /// data that the code may share without a lock.
  Object* unguarded_data = nullptr;

 private:
  [[noreturn]] static void throw_outside_run(const char* user);

  std::optional<Wake> intercept_step(Object& object, Op op, Gate& gate, Nanos deadline);
  Wake step_alone(TaskState& self, Object& object, Op op, Gate& gate, Nanos deadline);
  Wake step_through_scheduler(TaskState& self, bool spinning);
  void record_step(TaskState& task, Switch how);
  void take_pending_step(TaskState& task);
  Wake explain_interruption(TaskState& task);
  bool pass_checkpoint();
  void set_next_checkpoint();
  void check_invariants() const;

  TaskState* current_ = nullptr;
  const std::uint64_t id_;
  std::uint64_t next_checkpoint_ = 0;  ///< The step count at which `pass_checkpoint` has work.
  std::uint64_t shortcut_limit_ = 0;   ///< Steps before this number may take the shortcut.
  std::uint32_t objects_ = 0;
  Phase phase_ = Phase::running;
  bool intercepts_steps_ = false;
  RealLock* generator_lock_ = nullptr;
  Steering steering_;
};

}  // namespace heddle::detail
