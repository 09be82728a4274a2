#include "plain/sync/threads.hpp"

#include <cerrno>
#include <cstdlib>

#include "kernel/spawning.hpp"
#include "kernel/waiting.hpp"
#include "plain/clocks.hpp"
#include "plain/runtime.hpp"

namespace heddle::detail::plain {
namespace {

/// Unwinds a thread for `pthread_exit`.
struct ThreadExit {};

void run_routine(void* (*routine)(void*), void* argument) noexcept {
  try {
    void* result = routine(argument);
    this_thread->result = result;
  } catch (const ThreadExit&) {
    // It has left its result.
  } catch (...) {
    std::terminate();
  }
}

void outlive_other_threads(Thread& self) {
  // More may be started meanwhile.
  for (TaskId id = 0; id < self.run.tasks.size(); ++id) {
    TaskState& other = self.run.tasks[id];
    if (&other != &self.task) self.run.step(other.self, Op::join, other.ended);
  }
  self.memory.order.acquire_everything(self);
}

}  // namespace

pthread_t start_thread(Thread& self, void* (*routine)(void*), void* argument, bool joinable) {
  auto body = [routine, argument] { run_routine(routine, argument); };
  TaskState& task =
      spawn_task(self.run, "thread" + std::to_string(self.run.tasks.size()), closure_of(body));
  task.body.code = self.runtime.code_of(routine, argument);
  task.detached = !joinable;
  Thread& thread = self.thread_of(task);
  thread.joinable = joinable;
  return reinterpret_cast<pthread_t>(thread.block.base);
}

int join_thread(Thread& self, pthread_t id, void** result, Nanos deadline) {
  Thread* thread = self.runtime.find_thread(id);
  if (thread == &self) return EDEADLK;
  if (thread == nullptr || !thread->joinable) return thread == nullptr ? ESRCH : EINVAL;
  if (self.run.step(thread->task.self, Op::join, thread->task.ended, deadline) != Wake::opened)
    return deadline == no_wait ? EBUSY : ETIMEDOUT;
  self.acquire(thread->clock);
  if (result != nullptr) *result = thread->result;
  self.runtime.retire(*thread);
  return 0;
}

int detach_thread(Thread& self, pthread_t id) {
  Thread* thread = self.runtime.find_thread(id);
  if (thread == nullptr || !std::exchange(thread->joinable, false)) return EINVAL;
  thread->task.detached = true;
  if (thread->task.finished()) self.runtime.retire(*thread);
  return 0;
}

void exit_thread(Thread& self, void* result) {
  if (self.id != 0) {
    self.result = result;
    throw ThreadExit{};
  }
  if (const Call call; self.runtime.runs_whole_program()) {
    outlive_other_threads(self);
  } else {
    give_up(self, "pthread_exit in the body of a check");
  }
  std::exit(0);
}

}  // namespace heddle::detail::plain
