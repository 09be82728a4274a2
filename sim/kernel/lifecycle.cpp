// The start and the normal end of runs and tasks.
#include <fmt/format.h>
#include <unistd.h>

#include <atomic>
#include <stdexcept>

#include "faults/node_state.hpp"
#include "kernel/kernel.hpp"

namespace heddle::detail {
namespace {

std::atomic<std::uint64_t> runs_begun{0};

}  // namespace

constinit thread_local Kernel* running_kernel = nullptr;

Kernel::Kernel(Rules rules) : rules_(std::move(rules)), stacks_(rules_.stack_size) {
  install_terminate_handler();
  if (lifeline_ != nullptr) lifeline_->process = getpid();
  if (make_extension == nullptr) return;
  host_.tls = __builtin_thread_pointer();
  extension_ = make_extension(*this);
}

Kernel::~Kernel() = default;

void Kernel::outside_run(const char* user) {
  throw std::logic_error(fmt::format(
      "heddle::{} was used outside a run; it works only in the tasks of heddle::check or of a "
      "scenario",
      user));
}

const Outcome& Kernel::run(const Body& body, Strategy& strategy, Journal* journal) {
  strategy_ = &strategy;
  journal_ = journal;
  bag_ = strategy.plain_bag();
  tracker_ = strategy.tracker();
  ambient_ = nullptr;
  may_forget_ = strategy.may_forget;
  run_id_ = runs_begun.fetch_add(1, std::memory_order_relaxed) + 1;
  now_ = rules_.start;
  objects_ = ready_ = movable_ = live_ = task_count_ = 0;
  last_timer_step_ = 0;
  ending_ = observing_ = sampling_ = false;
  current_ = nullptr;
  spin_ = {};
  watches_.clear();
  withheld_.clear();
  outcome_.ending = Ending::passed;
  outcome_.steps = 0;
  outcome_.choices.clear();
  outcome_.forgotten = {};
  set_alarm();
  outcome_.cut_short = outcome_.path_overrun = false;
  for (Situation& situation : outcome_.situations) situation.reached = false;
  faults_.begin_run();
  update_careful();
  enter(clock_);
  outcome_.new_racy_places.clear();
  if (extension_) {
    stacks_.rewind();
    extension_->begin_run();
  }

  auto call_body = [&body] { body(); };
  spawn("main", closure_of(call_body));
  running_kernel = this;
  if (lifeline_ != nullptr) {
    beat();
    lifeline_->so_far = {};
    lifeline_->in_run.store(true, std::memory_order_relaxed);
  }
  if (TaskState* first = pick_after_end()) resume(*first);
  if (ending_) tear_down();
  running_kernel = nullptr;
  if (lifeline_ != nullptr) lifeline_->in_run.store(false, std::memory_order_relaxed);
  if (extension_) extension_->end_run();
  return outcome_;
}

TaskState& Kernel::spawn(std::string_view name, const Closure& closure) {
  if (observing_) fail("misuse", "a watch or an observable may not spawn a task");
  if (ending_ && std::uncaught_exceptions() == 0) throw RunEnded{};
  const std::size_t reserved = (closure.size + 63) / 64 * 64;
  if (reserved > rules_.stack_size / 2) {
    throw std::length_error("heddle::spawn: the captures would fill the task's stack");
  }

  // Moving the closure may take steps, so it comes before the task exists.
  const Stack stack = stacks_.take();
  void* place = stack.data() + stack.size() - reserved;
  try {
    closure.move_to(place, closure.source);
  } catch (...) {
    stacks_.give_back(stack);
    throw;
  }

  if (task_count_ == tasks_.size()) tasks_.push_back(std::make_unique<TaskState>());
  TaskState& task = *tasks_[task_count_];
  static_cast<TaskFields&>(task) = fresh_task_;
  task.id = task_count_++;
  task.spared = current_ == nullptr || faults_.spares_new_tasks;
  if (current_ != nullptr) {
    task.key = derive(current_->key, current_->children++);
    if (current_->node != nullptr) current_->node->adopt(task);
  }
  if (name.empty()) {
    task.name.assign("task").append(fmt::format_int(task.id).c_str());
  } else if (task.name != name) {
    task.name = name;
  }
  task.self.name = task.name.c_str();
  task.self.key = task.key + 1;
  task.ended.holder = &task;
  task.shared_locks.clear();
  task.code = reinterpret_cast<std::uintptr_t>(closure.call);
  task.closure = place;
  task.call = closure.call;
  task.destroy = closure.destroy;
  task.fiber.stack = stack;
  Switcher::prepare(task.fiber, reserved, task_main);
  ++live_;
  if (extension_) extension_->on_spawn(task, current_);

  announce(task, task.self, Op::start, open_gate_, never);
  task.woken_by = outcome_.steps;
  if (journal_ != nullptr) journal_->task_names.push_back(task.name);
  if (recording() && current_ != nullptr) task.backtrace = journal_->capture(outcome_.steps);
  if (tracker_ != nullptr && !ending_) tracker_->on_enable(task);
  make_ready(task);
  return task;
}

void Kernel::task_main(Transfer from) {
  Kernel& kernel = *running_kernel;
  kernel.switcher_.begin(from);
  TaskState& self = *kernel.current_;
  kernel.conclude_step(self);
  if (self.abandoned) kernel.abandon(self);
  if (kernel.extension_) kernel.extension_->on_start();
  kernel.run_task(self);
  if (kernel.extension_) kernel.extension_->on_exit();
  kernel.finish(self);
}

void Kernel::run_task(TaskState& self) {
  try {
    if (!ending_) self.call(self.closure);
  } catch (const Cancelled&) {
    if (self.cancellation != Cancellation::delivered) {
      fail_quietly("exception", self.name + " threw Cancelled, but nobody had cancelled it");
    }
  } catch (const RunEnded&) {
    // The stack is unwound, which is all that was asked.
  } catch (...) {
    if (interpret_exception != nullptr) interpret_exception(*this);
    if (self.on_error != nullptr && !ending_) {
      self.on_error(self.owner);
    } else {
      fail_with_current_exception(self.name);
    }
  }
  ++self.shields;
  self.destroy(self.closure);
  // A destructor may make further task-local values.
  while (!self.locals.empty()) {
    const std::size_t index = self.locals.size() - 1;
    self.locals[index].destroy(self.locals[index].value);
    self.locals.erase(self.locals.begin() + static_cast<std::ptrdiff_t>(index));
  }
}

void Kernel::mark_finished(TaskState& task) {
  task.place = Place::finished;
  task.contends = false;
  --live_;
  touch(task.self, true);
  if (tracker_ != nullptr && !ending_) tracker_->on_gate(task.ended);
  task.ended.open = true;
  movable_ += task.ended.ready;
  if (!task.ended.parked.empty()) wake_parked(task.ended, false);
}

void Kernel::finish(TaskState& self) {
  if (stacks_.was_overrun(self.fiber.stack)) [[unlikely]]
    crash_by_overflow();
  if (!watches_.empty()) run_watches(When::every_step);
  // A task that took no step but its first can have acted only on plain data.
  if (self.steps == 1 && !extension_) touch(clock_, true);
  mark_finished(self);
  effect_ = Effect::progress;
  account_for_last_step(self);
  if (self.id == 0 && live_ != 0) report_leak();
  TaskState* next = ending_ || self.id == 0 ? nullptr : pick_after_end();
  // Nothing takes a stack before the jump, so this one can go back while still in use.
  stacks_.give_back(self.fiber.stack);
  current_ = next;
  switcher_.leave(self.fiber, next != nullptr ? next->fiber : host_);
}

bool Kernel::may_be_cancelled(const TaskState& task) const {
  // A throw while another exception unwinds would terminate the process.
  return task.shields == 0 && !task.in_plain_call && task.cancellation != Cancellation::delivered &&
         !(extension_ ? std::uncaught_exceptions() != 0 : switcher_.is_unwinding());
}

void Kernel::request_cancellation(TaskState& target) {
  touch(target.self, true);
  if (target.finished() || target.cancellation != Cancellation::none) return;
  target.cancellation = Cancellation::requested;
  if (&target == current_ || !target.cancellable) return;
  target.woken_by = outcome_.steps;
  interrupt(target);
}

bool Kernel::take_cancellation() {
  TaskState& self = *current_;
  touch(self.self, false);
  if (self.cancellation != Cancellation::requested || observing_ || !may_be_cancelled(self)) {
    return false;
  }
  self.cancellation = Cancellation::delivered;
  return true;
}

std::uint64_t next_object_key() noexcept {
  if (running_kernel == nullptr) return 0;
  TaskState& maker = running_kernel->task();
  return maker.key + golden_gamma * ++maker.objects_made;
}

}  // namespace heddle::detail
