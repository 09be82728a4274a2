#include "kernel/diagnosis.hpp"

#include <cxxabi.h>
#include <fmt/format.h>

#include <algorithm>
#include <boost/core/demangle.hpp>

#include "kernel/execution.hpp"

namespace heddle::detail {
namespace {

std::string describe_activity(const TaskState& task, const TaskTable& tasks) {
  const PendingStep& step = task.pending;
  if (task.scheduling.paused) return "is paused";
  if (step.op == Op::sleep && step.deadline == never) return "sleeps for ever";
  if (step.op == Op::sleep) return "sleeps";
  if (step.op == Op::settle) return "waits for the others to settle";
  if (step.object == nullptr) return "runs";
  const std::string object = name_of(*step.object, &task);
  if (task.runnable()) {
    if (step.op == Op::start) return "has not started";
    if (step.op == Op::yield) return "yields";
    if (step.op == Op::fence) return "is at a fence";
    if (step.op == Op::io || step.op == Op::io_wait) return "is in a system call";
    return fmt::format("is about to {} {}", traits(step.op).name, object);
  }
  switch (step.op) {
    case Op::join:
      return fmt::format("waits for {} to end", object);
    // The runtime for plain threads has the words.
    case Op::io_wait:
      return "";
    case Op::put:
      return "waits for room in " + object;
    case Op::get:
      return "waits for an item in " + object;
    case Op::drain:
      return "waits for the last ack on " + object;
    default:
      break;
  }
  const TaskState* holder = step.gate->holder;
  if (holder == nullptr) {
    std::string readers;
    for (TaskId id = 0; id < tasks.size(); ++id) {
      if (std::ranges::count(tasks[id].shared_locks, step.object_id) == 0) continue;
      readers += (readers.empty() ? ", held for reading by " : " and ") + tasks[id].name;
    }
    return "waits for " + object + readers;
  }
  return fmt::format("waits for {}, held by {}{}", object,
                     holder == &task ? "itself" : holder->name,
                     holder->unwinding == Unwinding::killed ? ", which was killed"
                     : holder->finished()                   ? ", which has ended"
                                                            : "");
}

template <class Tasks>
Diagnosis blame(const Execution& run, const char* property, std::string message,
                const Tasks& culprits) {
  constexpr std::size_t most_named = 20;
  Diagnosis diagnosis{property, std::move(message), {}};
  if (culprits.size() > most_named)
    diagnosis.message +=
        fmt::format(" (the first {} of {} are named)", most_named, culprits.size());
  for (const TaskState* task : std::span(culprits).first(std::min(culprits.size(), most_named))) {
    TaskActivity& activity = diagnosis.culprits.emplace_back(
        TaskActivity{task->id, describe_activity(*task, run.tasks),
                     run.journal != nullptr ? run.journal->backtrace_of(*task) : 0, task->site});
    if (run.engine.threads) activity.doing += run.engine.threads->describe_wait(*task);
    if (run.journal != nullptr) run.journal->locks.describe(activity, run.journal->moment());
    if (task->blocked() && task->pending.gate->holder != nullptr)
      activity.waits_for = task->pending.gate->holder->id;
  }
  return diagnosis;
}

std::string current_exception_type() {
  const std::type_info* type = abi::__cxa_current_exception_type();
  if (type == nullptr) return "a foreign exception";
  return boost::core::demangle(type->name());
}

bool blocked_without_deadline(const TaskState* task) {
  return task->blocked() && task->pending.deadline == never;
}

/// How many steps the others have taken since `task` made its last choice.
std::uint64_t steps_since_last_choice(const Execution& run, const TaskState& task) {
  const std::span<const Choice> choices = run.choices.kept();
  const auto last = std::ranges::find(choices.rbegin(), choices.rend(), task.id, &Choice::task);
  return count_steps({last.base(), choices.end()});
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

[[gnu::noinline]] std::string name_of(const Object& object, const TaskState* waiter) {
  if (object.name != nullptr) return fmt::format("{} {}", object.kind, object.name);
  JournalWriter* journal = current_run != nullptr ? current_run->journal : nullptr;
  const std::string variable = journal != nullptr ? journal->names.of(object, waiter) : "";
  return variable.empty() ? fmt::format("{}#{}", object.kind, object.id)
                          : fmt::format("{} {}", object.kind, variable);
}

bool is_in_lock_cycle(const TaskState& waiter) {
  const TaskState* task = &waiter;
  do {
    // Otherwise something else than the gate's holder can end the wait.
    if (!blocked_without_deadline(task) || task->pending.cancellable) return false;
    task = task->pending.gate->holder;
  } while (task != nullptr && task != &waiter);
  return task != nullptr;
}

bool has_lock_cycle(const Execution& run) {
  // A task is set aside if it waits for none of those that are left. Only cycles stay.
  std::vector<TaskState*> left = run.tasks.unfinished();
  std::erase_if(left, [](const TaskState* task) {
    return !blocked_without_deadline(task) || task->pending.cancellable;
  });
  const auto is_free = [&](const TaskState* task) {
    return std::ranges::none_of(left, [&](const TaskState* other) {
      return task->pending.gate->holder == other ||
             std::ranges::count(other->shared_locks, task->pending.object_id) != 0;
    });
  };
  for (auto free = left.begin(); (free = std::ranges::find_if(left, is_free)) != left.end();)
    left.erase(free);
  return !left.empty();
}

[[gnu::noinline]] Diagnosis diagnose_lock_cycle(const Execution& run, const TaskState& waiter) {
  std::vector<const TaskState*> cycle{&waiter};
  while (cycle.back()->pending.gate->holder != &waiter)
    cycle.push_back(cycle.back()->pending.gate->holder);
  return blame(run, "deadlock",
               cycle.size() == 1 ? "a task waits for itself" : "tasks wait for each other", cycle);
}

[[gnu::noinline]] Diagnosis diagnose_deadlock(const Execution& run) {
  return blame(run, "deadlock", "no task can go on", run.tasks.unfinished());
}

const TaskState& awaited_task(const Execution& run) {
  const TaskState* awaited = &run.tasks[0];
  for (TaskId hops = 0; hops < run.tasks.size() && blocked_without_deadline(awaited) &&
                        awaited->pending.op == Op::join;
       ++hops)
    awaited = awaited->pending.gate->holder;
  return *awaited;
}

Diagnosis diagnose_stuck(const Execution& run, bool behind_timers) {
  std::vector<TaskState*> tasks = run.tasks.unfinished();
  if (behind_timers) {
    const TaskState* awaited = &awaited_task(run);
    std::ranges::stable_partition(tasks, [&](const TaskState* task) { return task == awaited; });
    return blame(run, "deadlock",
                 awaited->name + " waits for ever, while timers keep other tasks going", tasks);
  }
  std::ranges::stable_partition(tasks, std::not_fn(blocked_without_deadline));
  return blame(run, "step_limit", "the run cannot end: tasks spin while nothing changes", tasks);
}

std::string describe_long_run(const Execution& run) {
  constexpr std::size_t most_named = 5;
  std::string text = fmt::format(
      "a run did not end within {} steps, and heddle cannot tell whether it would; if it is meant "
      "to be this long, raise --max-steps. A limit given with that flag fails the run.",
      run.rules.max_steps);
  const std::vector<TaskState*> tasks = run.tasks.unfinished();
  for (const TaskState* task : std::span(tasks).first(std::min(tasks.size(), most_named)))
    text += fmt::format("\n{} {}", task->name,
                        describe_activity(*task, run.tasks) +
                            (run.engine.threads ? run.engine.threads->describe_wait(*task) : ""));
  return text;
}

Diagnosis diagnose_step_limit(const Execution& run) {
  std::vector<TaskState*> tasks = run.tasks.unfinished();
  const TaskState* awaited = &awaited_task(run);
  const std::uint64_t waited = steps_since_last_choice(run, *awaited);

  // Under a small limit, a long wait is too easily mistaken for an endless one.
  const std::uint64_t long_time = std::max<std::uint64_t>(run.steps() / 2, 1000);
  const std::string advice = (run.faults != nullptr ? run.faults->describe_calm() : "") +
                             "; if the run is meant to be this long, raise max_steps";
  if (blocked_without_deadline(awaited) && waited > long_time &&
      run.idle.last_time_step > run.steps() / 2) {
    std::ranges::stable_partition(tasks, [&](const TaskState* task) { return task == awaited; });
    return blame(
        run, "deadlock",
        fmt::format("{} has waited for the last {} steps, while timers keep other tasks going{}",
                    awaited->name, waited, advice),
        tasks);
  }
  std::ranges::stable_partition(tasks, std::not_fn(blocked_without_deadline));
  const bool spins = run.scheduler.spin_detector().quiet_steps() > long_time;
  return blame(run, "step_limit",
               fmt::format("the run did not end within {} steps{}", run.rules.max_steps,
                           spins ? ", and tasks spin while nothing changes" : advice.c_str()),
               tasks);
}

Diagnosis diagnose_endless_events(const Execution& run) {
  return blame(run, "step_limit", "timers fire without end", run.tasks.unfinished());
}

Diagnosis diagnose_destroyed_in_use(const Execution& run, const Object& object) {
  std::vector<TaskState*> users = run.tasks.unfinished();
  std::erase_if(users, [&](const TaskState* task) { return task->pending.object != &object; });
  return blame(run, "misuse",
               fmt::format("{} destroyed {} while it was in use", run.task().name, name_of(object)),
               users);
}

[[gnu::noinline]] std::optional<Diagnosis> diagnose_leak(const Execution& run) {
  if (run.ended()) return std::nullopt;
  std::vector<TaskState*> leaked = run.tasks.unfinished();
  std::erase_if(leaked, [](const TaskState* task) { return task->detached; });
  if (leaked.empty()) return std::nullopt;
  return blame(run, "task_leak", "the body returned before its tasks had ended", leaked);
}

}  // namespace heddle::detail
