#pragma once

#include <cstdint>
#include <functional>
#include <heddle/require.hpp>
#include <heddle/task.hpp>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "faults/injector.hpp"
#include "kernel/crash_guard.hpp"
#include "kernel/extension.hpp"
#include "kernel/journal.hpp"
#include "kernel/lifeline.hpp"
#include "kernel/operation.hpp"
#include "kernel/outcome.hpp"
#include "kernel/real_lock.hpp"
#include "kernel/strategy.hpp"
#include "kernel/task_lists.hpp"
#include "kernel/timer_heap.hpp"

namespace heddle::detail {

/// Why a step came to be taken.
enum class Wake : std::uint8_t { opened, timed_out, cancelled };

/// Unwinds the tasks of a run that has ended.
struct RunEnded {};

class Kernel;
[[gnu::tls_model("initial-exec")]] extern constinit thread_local Kernel* running_kernel;

/// Runs bodies, one at a time, on the OS thread that made it. Its members are defined by job, in
/// the files that the headings name.
class Kernel {
 public:
  explicit Kernel(Rules rules);
  Kernel(const Kernel&) = delete;
  Kernel& operator=(const Kernel&) = delete;
  ~Kernel();

  /// The outcome is valid until the next run.
  const Outcome& run(const Body& body, Strategy& strategy, Journal* journal = nullptr);
  Rules& rules() { return rules_; }
  Outcome& outcome() { return outcome_; }
  Injector& faults() { return faults_; }

  /// Called while an exception that left a task is being handled. It may end the run, for an
  /// exception that is really a verdict; otherwise the exception counts as an error.
  void (*interpret_exception)(Kernel&) = nullptr;

  // Everything below is for use inside a run.

  /// Throws `std::logic_error`, naming `user`, outside a run.
  static Kernel& current(const char* user) {
    if (running_kernel == nullptr) [[unlikely]]
      outside_run(user);
    return *running_kernel;
  }
  [[nodiscard]] bool in_task() const { return current_ != nullptr; }
  [[nodiscard]] TaskState& task() const { return *current_; }
  [[nodiscard]] TaskId task_count() const { return task_count_; }
  [[nodiscard]] std::uint64_t run_id() const { return run_id_; }
  [[nodiscard]] std::uint64_t steps() const { return outcome_.steps; }
  [[nodiscard]] Nanos now() const { return now_; }
  [[nodiscard]] bool ending() const { return ending_; }
  [[nodiscard]] Object& clock() { return clock_; }

  /// Gives `object` its id. True on its first use in this run, when state that an earlier run left
  /// in it should be dropped.
  bool enter(Object& object) {
    if (object.run == run_id_) [[likely]]
      return false;
    // Only the run that is written down is sampled, and it must number its objects like any other.
    if (sampling_) return true;
    object.run = run_id_;
    object.id = ++objects_;
    object.pending = 0;
    return true;
  }

  // Steps (step.hpp, scheduling.cpp, time.cpp, waiting.cpp, choosing.cpp).

  /// Announces a step and returns when it is this task's turn: the gate is open, the deadline has
  /// come or the task is cancelled. No other task runs between that and the caller's next step.
  Wake step(Object& object, Op op, Gate& gate, Nanos deadline = never);
  [[gnu::always_inline]] Wake step(Object& object, Op op) { return step(object, op, open_gate_); }
  /// The same, throwing `Cancelled`. False on a timeout.
  [[gnu::always_inline]] bool pass(Object& object, Op op, Gate& gate, Nanos deadline) {
    return passed(step(object, op, gate, deadline));
  }
  static bool passed(Wake wake) {
    if (wake == Wake::cancelled) [[unlikely]]
      throw Cancelled{};
    return wake == Wake::opened;
  }
  void sleep_until(Nanos deadline);
  void settle();
  /// Says that the current step changed nothing.
  void idle() { effect_ = Effect::idle; }
  /// Says that it changed something after all.
  void progress() { effect_ = Effect::progress; }

  /// Opens or shuts a gate. Whoever passes it must set it again, which lets the next ones in.
  void set_gate(Gate& gate, bool open) {
    if (tracker_ != nullptr && gate.open != open) [[unlikely]]
      tracker_->on_gate(gate);
    movable_ += (int{open} - int{gate.open}) * gate.ready;
    gate.open = open;
    if (open && !gate.parked.empty()) wake_parked(gate, true);
  }

  /// Says that the current step also depends on, or changes, another object.
  void touch(Object& object, bool writes) {
    // Always, or the ids of later objects would depend on the strategy.
    enter(object);
    if (careful_ || (extension_ && !current_->in_plain_call)) [[unlikely]]
      follow_touch(object, writes);
  }
  /// Says that the current step looks at, or changes, anything at all.
  void touch_everything() {
    if (tracker_ != nullptr && !ending_) tracker_->on_touch(Tracker::world, true);
  }
  /// Makes every step of a task that is not `scripted` change `object`, for code that may share
  /// plain data without a lock.
  void set_ambient(Object& object) {
    enter(object);
    ambient_ = &object;
  }

  /// Joins `waiters` and takes a step once notified, with what `notify` was given.
  Wake wait_in(TaskList& waiters, Object& object, Op op, Nanos deadline);
  /// Takes a chosen task out of `waiters`, or with `any` false the last. Null if there is none.
  TaskState* take_waiter(TaskList& waiters, bool any);
  /// Replaces the step that `waiter` announced with one that cannot time out or be cancelled.
  void notify(TaskState& waiter, Object& object, Op op, Gate& gate);
  void notify(TaskState& waiter) { notify(waiter, waiter.self, waiter.op, open_gate_); }
  void notify_all(TaskList& waiters);

  std::uint64_t choose(ChoiceKind kind, std::uint64_t bound);
  std::uint64_t choose_fault(FaultOdds odds, std::uint64_t bound);
  std::uint64_t choose_stall(std::optional<double> chance, std::uint64_t bound);
  void stall(TaskState& self, Nanos length);
  /// Whether the current operation ends for no reason. Never twice running in one task, so that
  /// a retry loop ends.
  bool choose_spurious();
  /// Whether anything could still happen if this task blocked for good.
  [[nodiscard]] bool others_can_move() const;

  // Tasks (lifecycle.cpp).

  TaskState& spawn(std::string_view name, const Closure& closure);
  void request_cancellation(TaskState& target);
  [[nodiscard]] bool may_be_cancelled(const TaskState& task) const;
  /// True once, if the current task is to be cancelled here.
  bool take_cancellation();

  // Watching (observation.cpp).

  /// Call it when what a step must do beyond the usual may have changed.
  void update_careful();
  void add_watch(When when, const std::function<void()>& check);
  void remove_watch(const std::function<void()>& check);
  /// Runs the watches that follow every step. Ends the run if one fails.
  void check_watches();
  /// Calls `look` with steps turned off. If it met a held lock, waits for that and calls it again.
  void observe(const std::function<void()>& look);
  /// Marks what a watch does as no part of the run: it numbers no object and fails nothing.
  void set_sampling(bool sampling) { sampling_ = sampling; }
  [[nodiscard]] bool observing() const { return observing_; }
  /// The observer has passed through a held lock, so what it sees may be half changed.
  [[nodiscard]] bool obstructed() const { return obstacle_ != nullptr; }
  /// Takes a lock that other OS threads share, for a generator. A step before `release_held` is
  /// misuse.
  void hold(RealLock& lock);
  void release_held();
  [[nodiscard]] bool holding() const { return held_ != nullptr; }
  void count_situation(std::string_view name, bool reached);
  void overrun_path() { outcome_.path_overrun = true; }
  /// An observer passes through `gate`, open or not.
  void peek_through(Object& object, Gate& gate);

  [[nodiscard]] bool recording() const { return journal_ != nullptr && !ending_ && !observing_; }
  [[nodiscard]] Journal* journal() const { return journal_; }
  /// Add to the journal. Call them only while `recording`.
  void note(std::string text);
  void describe_step(std::string_view detail);
  void rename_step(std::string text);

  // Failures (diagnosis.cpp).

  /// Ends the run, unless the property is muted.
  void violate(std::string_view property, std::string message);
  [[noreturn]] void fail(std::string_view property, std::string message);
  /// Ends the run but returns, for callers that must not throw.
  void fail_quietly(std::string_view property, std::string message);
  [[noreturn]] void fail(std::string_view property, std::string message,
                         std::vector<Unfinished> culprits);
  /// Ends the run without a failure, and returns.
  void end_quietly(Ending ending, std::string message = {});
  /// Fails the run from a task that cannot be unwound or resumed.
  [[noreturn]] void crash(std::string_view property, std::string message);
  [[noreturn]] void crash_by_overflow();
  /// Fails the run with the exception that is being handled.
  void fail_with_current_exception(std::string_view where);
  void on_destroyed_in_use(Object& object);
  /// "mutex accounts", or "mutex#3" for one without a name.
  static std::string name_of(const Object& object);

 private:
  struct WatchEntry {
    When when;
    const std::function<void()>* check;
  };

  [[noreturn]] static void outside_run(const char* user);

  // lifecycle.cpp
  static void task_main(Transfer from);
  void run_task(TaskState& self);
  [[noreturn]] void finish(TaskState& self);
  void mark_finished(TaskState& task);

  // step.hpp
  bool account_for_last_step(TaskState& self);
  void go_on(TaskState& self, Object& object, Op op);
  void record_step(TaskState& task, Op op, std::uint32_t object, Switch how);

  // scheduling.cpp, time.cpp, waiting.cpp, choosing.cpp
  void announce(TaskState& self, Object& object, Op op, Gate& gate, Nanos deadline);
  void tell_of_lone_step(Object& object);
  Wake step_carefully(Object& object, Op op, Gate& gate, Nanos deadline);
  Wake take_turns(Object& object, Op op, Gate& gate, Nanos deadline, bool spinning);
  void step_aside(TaskState& self, Object& object, Op op, Gate& gate);
  Wake trade_places(Object& object, Op op, Gate& gate);
  Wake contend(Object& object, Op op, Gate& gate);
  Wake hand_over(TaskState& self, TaskState* next);
  void begin_step(TaskState& next, const TaskState* contender);
  void count_in(TaskState& task);
  void count_out(TaskState& task);
  void make_ready(TaskState& task);
  void park(TaskState& task);
  void unpark(TaskState& task);
  void interrupt(TaskState& task);
  void wake_parked(Gate& gate, bool some_suffice);
  void release_withheld();
  void delist(TaskState& task);
  void withdraw(TaskState& task);
  /// The task that takes the next step, or null if the run is over.
  TaskState* pick(const TaskState* contender);
  TaskState* pick_after_end();
  void set_alarm();
  bool on_alarm();
  bool find_work();
  void advance_to(Nanos time);
  Wake conclude_step(TaskState& self);
  Wake conclude_interrupted_step(TaskState& self);
  std::uint64_t ask(ChoiceKind kind, std::uint64_t bound);
  std::uint64_t accept(ChoiceKind kind, std::uint64_t value, std::uint64_t bound,
                       std::uint8_t fault = 0);
  void limit_choices();
  void make_room_for_choices();

  // observation.cpp
  /// The part of a step that most runs skip. Has a value if that was all of it.
  std::optional<Wake> careful_step(Object& object, Op op, Gate& gate, Nanos deadline);
  void run_watches(When when);
  void follow_step(const TaskState& task);
  void follow_touch(const Object& object, bool writes);
  void set_careful(bool careful);
  void set_observing(bool observing);
  void journal_step(const TaskState& task);

  // lifeline.cpp
  void beat();
  /// Runs on the task that has just taken a step or made a choice.
  void after_choice();

  // diagnosis.cpp
  bool record_failure(std::string_view property, std::string message);
  void blame(std::string_view property, std::string message, std::span<TaskState* const> tasks);
  void check_for_cycle(TaskState& waiter);
  void report_deadlock();
  void report_step_limit();
  void report_leak();
  [[nodiscard]] std::vector<TaskState*> unfinished_tasks() const;

  // teardown.cpp
  static void install_terminate_handler();
  [[noreturn]] static void on_terminate();
  void end_run(Ending ending);
  void return_to_host();
  Wake step_while_ending(TaskState& self);
  [[noreturn]] void abandon(TaskState& self);
  void resume(TaskState& task);
  void tear_down();
  void discard_tasks();

  TaskState* current_ = nullptr;
  Strategy* strategy_ = nullptr;
  Journal* journal_ = nullptr;
  TaskBag* bag_ = nullptr;
  Tracker* tracker_ = nullptr;
  Lifeline* lifeline_ = lifeline;
  Object* ambient_ = nullptr;
  std::uint64_t alarm_ = 0;        ///< The next step at which `on_alarm` has work.
  std::uint64_t quick_until_ = 0;  ///< The same, or 0 while no step may take a short cut.
  std::uint64_t run_id_ = 0;
  Nanos now_ = 0;
  std::uint32_t objects_ = 0;
  std::uint32_t ready_ = 0;    ///< Tasks with the strategy.
  std::uint32_t movable_ = 0;  ///< Those of them that can move.
  std::uint32_t live_ = 0;
  Effect effect_ = Effect::progress;
  bool careful_ = false;               ///< A step has more to do than usual: see `update_careful`.
  bool lone_steps_are_heard_ = false;  ///< By the strategy or the extension.
  bool may_forget_ = false;
  bool ending_ = false;
  bool tearing_down_ = false;
  bool observing_ = false;
  bool sampling_ = false;
  SpinDetector spin_;
  Switcher switcher_;
  Outcome outcome_;
  Rules rules_;
  Injector faults_{*this};

  Gate open_gate_{.open = true};
  Gate shut_gate_{};
  TaskList settlers_{};
  std::vector<TaskState*> withheld_;
  TaskLists<&TaskFields::parked_slot> parked_;
  TaskLists<&TaskFields::enlisted_slot> enlisted_;
  TimerHeap timers_;
  std::uint64_t last_timer_step_ = 0;  ///< When time last moved.

  std::vector<WatchEntry> watches_;
  Object* obstacle_ = nullptr;  ///< The held lock that an observer met.
  Gate* obstacle_gate_ = nullptr;
  RealLock* held_ = nullptr;

  CrashGuard crash_guard_;
  std::vector<Stack> crashed_stacks_;
  Fiber host_;
  StackPool stacks_;
  std::vector<std::unique_ptr<TaskState>> tasks_;  ///< The first `task_count_` are in use.
  TaskId task_count_ = 0;
  TaskFields fresh_task_;  ///< Copying these is several times quicker than clearing so many.
  Object clock_{"clock", nullptr};
  std::unique_ptr<Extension> extension_;
};

/// What the exception that is being handled says.
std::string describe_current_exception();

}  // namespace heddle::detail

#include "kernel/step.hpp"
