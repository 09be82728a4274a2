// Ending a run whose tasks have not all finished.
//
// Tasks are unwound youngest first, since the young use what the old own. Nobody can tell from
// outside whether a task stands in a destructor or a noexcept function, so the exception is thrown
// regardless; if that leads to std::terminate, the handler abandons the rest of the stack.
#include <atomic>
#include <cstdlib>

#include "kernel/kernel.hpp"

namespace heddle::detail {
namespace {

// Enough for honest cleanup, and an end to one that spins or swallows every exception.
constexpr std::uint32_t cleanup_steps = 10'000;
constexpr std::uint32_t cost_of_throw = 500;

std::atomic<std::terminate_handler> earlier_handler{nullptr};

}  // namespace

void Kernel::install_terminate_handler() {
  const std::terminate_handler earlier = std::set_terminate(on_terminate);
  if (earlier != on_terminate) earlier_handler = earlier;
}

void Kernel::on_terminate() {
  Kernel* kernel = running_kernel;
  if (kernel == nullptr || kernel->current_ == nullptr) {
    if (const std::terminate_handler earlier = earlier_handler) earlier();
    std::abort();
  }
  TaskState& self = *kernel->current_;
  kernel->observing_ = false;
  if (!kernel->ending_) {
    std::string message = self.name + " called std::terminate";
    if (std::current_exception()) message += " over: " + describe_current_exception();
    if (self.cancellation == Cancellation::delivered) {
      message += "; a destructor or noexcept function that waits needs a heddle::Shield";
    }
    kernel->record_failure("crash", std::move(message));
  }
  kernel->return_to_host();
  kernel->abandon(self);
}

void Kernel::crash(std::string_view property, std::string message) {
  TaskState& self = *current_;
  observing_ = false;
  record_failure(property, std::move(message));
  release_held();
  withdraw(self);
  if (self.object != nullptr) --self.object->pending;
  switcher_.write_off(self.fiber);
  self.locals.clear();
  // Whatever the task broke, the others might trip over it as they unwind.
  for (TaskState* task : unfinished_tasks()) task->abandoned = task != &self;
  self.place = Place::finished;
  --live_;
  crashed_stacks_.push_back(self.fiber.stack);
  current_ = nullptr;
  switcher_.leave(self.fiber, host_);
}

void Kernel::crash_by_overflow() {
  crash("crash",
        fmt::format(
            "stack overflow in {}; look for endless recursion, or raise stack_size from {} KiB",
            current_->name, rules_.stack_size >> 10));
}

[[gnu::noinline]] void Kernel::end_run(Ending ending) {
  if (ending_) return;
  if (tracker_ != nullptr) tracker_->on_quiet();
  outcome_.ending = ending;
  outcome_.cut_short = true;
  ending_ = true;
  set_careful(true);
}

void Kernel::return_to_host() {
  release_held();
  TaskState& self = *current_;
  if (tearing_down_) return;
  current_ = nullptr;
  switcher_.jump(self.fiber, host_);
  if (self.abandoned) abandon(self);
}

[[gnu::noinline]] Wake Kernel::step_while_ending(TaskState& self) {
  while (!self.abandoned && ++self.steps_while_ending < cleanup_steps) {
    const bool throws =
        std::uncaught_exceptions() == 0 && self.shields == 0 && !traits(self.op).gives_back;
    if (throws || self.gate->open || self.deadline != never) {
      --self.object->pending;
      self.object = nullptr;
      if (throws) {
        self.steps_while_ending += cost_of_throw;
        throw RunEnded{};
      }
      if (self.gate->open) return Wake::opened;
      now_ = std::max(now_, self.deadline);
      return Wake::timed_out;
    }
    self.place = Place::withheld;
    switcher_.jump(self.fiber, host_);
  }
  abandon(self);
}

void Kernel::abandon(TaskState& self) {
  if (self.object != nullptr) --self.object->pending;
  self.object = nullptr;
  self.abandoned = true;
  switcher_.write_off(self.fiber);
  self.locals.clear();
  mark_finished(self);
  // Other tasks may still use what is on this stack, so it stays whole until they are gone.
  switcher_.jump(self.fiber, host_);
  stacks_.give_back(self.fiber.stack);
  switcher_.leave(self.fiber, host_);
}

void Kernel::resume(TaskState& task) {
  current_ = &task;
  task.place = Place::running;
  switcher_.jump(host_, task.fiber);
  current_ = nullptr;
}

// Plain threads stand in C library calls and noexcept functions, so none is unwound.
void Kernel::discard_tasks() {
  for (TaskState* task : unfinished_tasks()) {
    withdraw(*task);
    task->locals.clear();
  }
  crashed_stacks_.clear();
}

void Kernel::tear_down() {
  if (extension_) return discard_tasks();
  tearing_down_ = true;
  for (TaskState* task : unfinished_tasks()) withdraw(*task);
  const auto stuck = [](const TaskState& task) {
    return task.place == Place::withheld && !task.gate->open && !task.abandoned;
  };
  while (live_ != 0) {
    bool moved = false;
    for (TaskId id = task_count_; id-- > 0;) {
      if (tasks_[id]->finished() || stuck(*tasks_[id])) continue;
      resume(*tasks_[id]);
      moved = true;
    }
    if (moved) continue;
    // Those who wait for a task to end can go on once it is given up.
    const std::vector<TaskState*> tasks = unfinished_tasks();
    for (TaskState* task : tasks) task->abandoned = task->op != Op::join || task == tasks.front();
  }
  for (TaskId id = 0; id < task_count_; ++id) {
    if (tasks_[id]->abandoned) resume(*tasks_[id]);
  }
  for (const Stack stack : crashed_stacks_) stacks_.give_back(stack);
  crashed_stacks_.clear();
  tearing_down_ = false;
}

}  // namespace heddle::detail
