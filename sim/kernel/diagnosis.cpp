// Putting failures into words.
#include <cxxabi.h>
#include <fmt/format.h>

#include <algorithm>
#include <boost/core/demangle.hpp>
#include <cstdlib>

#include "kernel/kernel.hpp"

namespace heddle::detail {
namespace {

std::string describe_wait(const TaskState& task,
                          std::span<const std::unique_ptr<TaskState>> everyone) {
  if (task.op == Op::sleep && task.deadline == never) return "sleeps for ever";
  if (task.op == Op::sleep) return "sleeps";
  if (task.op == Op::settle) return "waits for the others to settle";
  if (task.object == nullptr) return "runs";
  const std::string object = Kernel::name_of(*task.object);
  if (task.can_move()) {
    if (task.op == Op::start) return "has not started";
    if (task.op == Op::yield) return "yields";
    return fmt::format("is about to {} {}", traits(task.op).name, object);
  }
  switch (task.op) {
    case Op::join:
      return fmt::format("waits for {} to end", object);
    case Op::put:
      return "waits for room in " + object;
    case Op::get:
      return "waits for an item in " + object;
    case Op::drain:
      return "waits for the last ack on " + object;
    default:
      break;
  }
  const TaskState* holder = task.gate->holder;
  if (holder == nullptr) {
    std::string readers;
    for (const auto& other : everyone) {
      if (std::ranges::count(other->shared_locks, task.object_id) == 0) continue;
      readers += (readers.empty() ? ", held for reading by " : " and ") + other->name;
    }
    return "waits for " + object + readers;
  }
  return fmt::format("waits for {}, held by {}{}", object,
                     holder == &task ? "itself" : holder->name,
                     holder->finished() ? ", which has ended" : "");
}

std::string current_exception_type() {
  const std::type_info* type = abi::__cxa_current_exception_type();
  if (type == nullptr) return "a foreign exception";
  return boost::core::demangle(type->name());
}

/// Only the gate's holder can end this wait.
bool waits_for_holder(const TaskState& task) {
  return task.blocked() && task.deadline == never && !task.cancellable &&
         task.gate->holder != nullptr;
}

}  // namespace

std::string describe_current_exception() {
  try {
    throw;
  } catch (const std::exception& error) {
    return error.what();
  } catch (const std::string& text) {
    return text;
  } catch (const char* text) {
    return text;
  } catch (...) {
    return "an exception of type " + current_exception_type();
  }
}

std::string Kernel::name_of(const Object& object) {
  std::string name(object.kind);
  name += object.name != nullptr ? ' ' : '#';
  name += object.name != nullptr ? object.name : fmt::format_int(object.id).c_str();
  return name;
}

bool Kernel::record_failure(std::string_view property, std::string message) {
  if (ending_ || (sampling_ && observing_) || (observing_ && obstacle_ != nullptr)) return false;
  outcome_.property = property;
  outcome_.message = std::move(message);
  outcome_.backtrace = journal_ != nullptr ? journal_->capture(outcome_.steps) : 0;
  outcome_.site = current_ != nullptr ? current_->site : nullptr;
  outcome_.culprits.clear();
  outcome_.tasks.clear();
  for (TaskId id = 0; id < task_count_; ++id) {
    outcome_.tasks.push_back({tasks_[id]->name, tasks_[id]->key});
  }
  outcome_.stacks.clear();
  for (const TaskState* task :
       extension_&& journal_ != nullptr ? unfinished_tasks() : std::vector<TaskState*>()) {
    outcome_.stacks.push_back(
        {task->id, "", task->place == Place::running ? outcome_.backtrace : task->backtrace});
  }
  end_run(Ending::failed);
  return true;
}

void Kernel::violate(std::string_view property, std::string message) {
  if (std::ranges::find(rules_.muted, property) == rules_.muted.end()) {
    fail(property, std::move(message));
  }
}

void Kernel::fail_quietly(std::string_view property, std::string message) {
  record_failure(property, std::move(message));
  if (!observing_) return_to_host();
}

void Kernel::end_quietly(Ending ending, std::string message) {
  if (!ending_) outcome_.message = std::move(message);
  end_run(ending);
  if (!observing_) return_to_host();
}

void Kernel::fail(std::string_view property, std::string message) {
  fail_quietly(property, std::move(message));
  throw RunEnded{};
}

void Kernel::fail(std::string_view property, std::string message,
                  std::vector<Unfinished> culprits) {
  if (record_failure(property, std::move(message))) {
    outcome_.backtrace = 0;
    outcome_.culprits = std::move(culprits);
  }
  fail(property, "");
}

void Kernel::fail_with_current_exception(std::string_view where) {
  fail_quietly("exception", fmt::format("{} threw: {}", where, describe_current_exception()));
}

void Kernel::blame(std::string_view property, std::string message,
                   std::span<TaskState* const> tasks) {
  if (!record_failure(property, std::move(message))) return;
  outcome_.backtrace = 0;
  outcome_.site = nullptr;
  constexpr std::size_t most_named = 20;
  if (tasks.size() > most_named) {
    outcome_.message += fmt::format(" (the first {} of {} are named)", most_named, tasks.size());
    tasks = tasks.first(most_named);
  }
  for (const TaskState* task : tasks) {
    outcome_.culprits.push_back({task->id,
                                 describe_wait(*task, {tasks_.data(), task_count_}) +
                                     (extension_ ? extension_->remark_on(*task) : ""),
                                 task->backtrace, task->site});
    if (task->blocked() && task->gate->holder != nullptr)
      outcome_.culprits.back().waits_for = task->gate->holder->id;
  }
}

std::vector<TaskState*> Kernel::unfinished_tasks() const {
  std::vector<TaskState*> tasks;
  for (TaskId id = 0; id < task_count_; ++id) {
    if (!tasks_[id]->finished()) tasks.push_back(tasks_[id].get());
  }
  // A task that only waits for another to end is the least likely cause.
  std::ranges::stable_partition(tasks, [](const TaskState* task) { return task->op != Op::join; });
  return tasks;
}

// Found at once, because other tasks may keep the run going for ever.
[[gnu::noinline]] void Kernel::check_for_cycle(TaskState& waiter) {
  const TaskState* task = &waiter;
  do {
    if (!waits_for_holder(*task)) return;
    task = task->gate->holder;
  } while (task != &waiter);
  std::vector<TaskState*> cycle{&waiter};
  while (cycle.back()->gate->holder != &waiter) cycle.push_back(cycle.back()->gate->holder);
  blame("deadlock", cycle.size() == 1 ? "a task waits for itself" : "tasks wait for each other",
        cycle);
}

void Kernel::report_deadlock() { blame("deadlock", "no task can go on", unfinished_tasks()); }

void Kernel::report_step_limit() {
  std::vector<TaskState*> tasks = unfinished_tasks();
  const auto stuck = [](const TaskState* task) {
    return task->blocked() && task->deadline == never;
  };

  // What is the body waiting for, in the end, and since when?
  const TaskState* awaited = tasks_[0].get();
  for (TaskId hops = 0; hops < task_count_ && stuck(awaited) && awaited->op == Op::join; ++hops) {
    awaited = awaited->gate->holder;
  }
  std::uint64_t waited = 0;
  for (auto choice = outcome_.choices.rbegin();
       choice != outcome_.choices.rend() && choice->task != awaited->id; ++choice) {
    waited += choice->kind == ChoiceKind::step ? 1 : 0;
  }

  // Under a small limit, a long wait is too easily mistaken for an endless one.
  const std::uint64_t long_time = std::max<std::uint64_t>(outcome_.steps / 2, 1000);
  const char* advice = "; if the run is meant to be this long, raise max_steps";
  if (stuck(awaited) && waited > long_time && last_timer_step_ > outcome_.steps / 2) {
    std::ranges::stable_partition(tasks, [&](const TaskState* task) { return task == awaited; });
    blame("deadlock",
          fmt::format("{} has waited for the last {} steps, while timers keep other tasks going{}",
                      awaited->name, waited, advice),
          tasks);
    return;
  }
  std::ranges::stable_partition(tasks, [&](const TaskState* task) { return !stuck(task); });
  blame("step_limit",
        fmt::format(
            "the run did not end within {} steps{}", rules_.max_steps,
            spin_.quiet_steps() > long_time ? ", and tasks spin while nothing changes" : advice),
        tasks);
}

void Kernel::report_leak() {
  std::vector<TaskState*> leaked = unfinished_tasks();
  std::erase_if(leaked, [](const TaskState* task) { return task->detached; });
  if (!leaked.empty()) blame("task_leak", "the body returned before its tasks had ended", leaked);
  end_run(Ending::passed);
}

void Kernel::on_destroyed_in_use(Object& object) {
  if (object.run != run_id_) return;
  const auto users = [&] {
    std::vector<TaskState*> tasks = unfinished_tasks();
    std::erase_if(tasks, [&](const TaskState* task) { return task->object != &object; });
    return tasks;
  };
  blame("misuse",
        fmt::format("{} destroyed {} while it was in use", current_->name, name_of(object)),
        users());
  return_to_host();
  for (TaskState* task : users()) {
    // Even unwinding it could touch the object.
    task->object = nullptr;
    task->gate = &shut_gate_;
    task->abandoned = true;
  }
}

void destroyed_in_use(Object& object) noexcept {
  if (running_kernel != nullptr) running_kernel->on_destroyed_in_use(object);
}

}  // namespace heddle::detail
