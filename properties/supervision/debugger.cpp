#include "supervision/debugger.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <csignal>

#include "check/settings.hpp"
#include "format/files.hpp"
#include "format/input_error.hpp"
#include "format/json_text.hpp"
#include "kernel/diagnosis.hpp"
#include "kernel/execution.hpp"
#include "render/words.hpp"

/// What the debugger reads and writes. It finds this by its name alone, and takes it for an array
/// of words, so heddle needs no debug information.
struct HeddleDebuggerWords {
  std::uint64_t step;          ///< The latest that has begun.
  std::uint64_t stop_at;       ///< The step to trap at.
  std::uint64_t stops_at_end;  ///< If not 0, the end of the present step traps too.
  std::uint64_t last_step;     ///< Of the trace.
  std::uint64_t text;          ///< During a trap, the address of its description in JSON; else 0.
  std::uint64_t text_size;
  std::uint64_t has_stopped;  ///< The debugger has seen that description, so no trap is needed.
};

extern "C" {
[[gnu::used]] constinit volatile HeddleDebuggerWords heddle_debugger{};

/// Called before each trap, for a debugger that would rather stop at a breakpoint.
[[gnu::used, gnu::noinline]] void heddle_debugger_notice() { asm volatile("" : : : "memory"); }
}

namespace heddle::detail {
namespace {

/// "lock mutex accounts"
std::string pending_step_of(const Execution& run, const TaskState& task) {
  std::string text(traits(task.pending.op).name);
  const Object* object = task.pending.object;
  if (task.pending.op == Op::io || task.pending.op == Op::io_wait) {
    text = "system call";
  } else if (object != nullptr && object != &run.clock && object != &task.self) {
    text += ' ' + name_of(*object);
  }
  if (task.blocked() && task.pending.gate->holder != nullptr && task.pending.op != Op::join)
    text += ", held by " + task.pending.gate->holder->name;
  if (task.blocked() && task.pending.deadline != never)
    text += ", until " + duration_text(task.pending.deadline - run.rules.start);
  return text;
}

const char* state_of(const TaskState& task) {
  if (task.unwinding == Unwinding::killed) return "killed";
  if (task.finished()) return "ended";
  if (task.running()) return "running";
  if (task.scheduling.paused) return "paused";
  return task.runnable() ? "ready" : "blocked";
}

std::string task_as_json(const Execution& run, const TaskState& task) {
  return fmt::format(
      R"({{"number":{},"name":{},"state":"{}","next":{},"line":{},"context":{},"entries":[{},{}]}})",
      run.boot->tasks_before + task.id, json_string(printable(task.name)), state_of(task),
      json_string(task.finished() ? "" : printable(pending_step_of(run, task))),
      json_string(task.site != nullptr ? printable(task.site->location) : ""),
      reinterpret_cast<std::uintptr_t>(task.fiber.context),
      reinterpret_cast<std::uintptr_t>(task.body.call), task.body.code);
}

[[gnu::noinline]] void stop_in_debugger(const Execution& run, std::uint64_t last_here) {
  std::vector<std::string> tasks;
  for (TaskId id = 0; id < run.tasks.size(); ++id)
    tasks.push_back(task_as_json(run, run.tasks[id]));
  const std::string text = fmt::format(R"({{"time":"{}{}","last_here":{},"task":{},"tasks":[{}]}})",
                                       duration_text(run.now() - run.rules.start),
                                       run.boot->number != 0 ? " after the boot" : "", last_here,
                                       run.task().id, fmt::join(tasks, ","));
  heddle_debugger.text_size = text.size();
  heddle_debugger.text = reinterpret_cast<std::uintptr_t>(text.data());
  heddle_debugger.has_stopped = 0;
  heddle_debugger_notice();
  if (heddle_debugger.has_stopped == 0) {
#ifdef __x86_64__
    // Unlike `raise`, this adds no frames of the C library, whose sources gdb would look for.
    asm volatile("int3" : : : "memory");
#else
    std::raise(SIGTRAP);
#endif
  }
  heddle_debugger.text = 0;
}

}  // namespace

bool is_being_debugged() {
  constexpr std::uint64_t largest = 1 << 20;
  return read_file("/proc/self/status", largest).find("TracerPid:\t0\n") == std::string::npos;
}

std::uint64_t requested_break_step(std::uint64_t steps_in_trace) {
  std::string text = environment("HEDDLE_BREAK_AT");
  if (text.empty()) return 0;
  // gdb starts the same command again to go back, and that may name the first step in a flag.
  if (const std::string again = environment("HEDDLE_GO_TO"); !again.empty()) text = again;
  const std::uint64_t step = parse_count(text, "the step to break at", 1);
  if (step > steps_in_trace)
    throw InputError(fmt::format("there is no step {}: the trace has {}", step, steps_in_trace));
  return step;
}

std::uint64_t break_step_for_replay(std::uint64_t steps_in_trace) {
  const std::uint64_t step = requested_break_step(steps_in_trace);
  if (step != 0 && !is_being_debugged())
    throw InputError("HEDDLE_BREAK_AT needs a debugger: start the program with gdb --args");
  heddle_debugger.last_step = steps_in_trace;
  return step;
}

void DebuggerStops::aim(std::uint64_t step, std::uint64_t last_here) {
  heddle_debugger.stop_at = step;
  last_here_ = last_here;
}

void DebuggerStops::on_step(const TaskState& /*task*/) {
  const Execution& run = *current_run;
  if (run.journal == nullptr || !run.journal->takes_backtraces()) return;
  const std::uint64_t step = run.boot->steps_before + run.steps();
  heddle_debugger.step = step;
  if (step == heddle_debugger.stop_at) stop_in_debugger(run, last_here_);
}

void DebuggerStops::before_step(const TaskState& /*task*/, Op /*next*/) { end_step(); }

void DebuggerStops::on_finish(const TaskState& task) {
  if (current_run->in_task() && &task == &current_run->task()) end_step();
}

void DebuggerStops::on_idle() { end_step(); }

void DebuggerStops::end_step() {
  if (heddle_debugger.stops_at_end == 0 || !current_run->in_task()) return;
  heddle_debugger.stops_at_end = 0;
  stop_in_debugger(*current_run, last_here_);
}

}  // namespace heddle::detail
