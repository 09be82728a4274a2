#include "plain/sync/threads.hpp"

#include <fmt/format.h>

#include <cstdlib>

#include "faults/clock_faults.hpp"
#include "kernel/spawning.hpp"
#include "kernel/waiting.hpp"
#include "plain/clocks.hpp"
#include "plain/real.hpp"
#include "plain/runtime.hpp"
#include "plain/thread_locals.hpp"
#include "plain/waits.hpp"

// What `pthread_cleanup_push` is made of in C. <pthread.h> hides them from C++.
extern "C" {
void __pthread_register_cancel(__pthread_unwind_buf_t*);
void __pthread_unregister_cancel(__pthread_unwind_buf_t*);
int set_unwind_target(void*, int) noexcept asm("__sigsetjmp") __attribute__((returns_twice));
}

namespace heddle::detail::plain {
namespace {

/// heddle's own code runs on a thread's stack too, and needs this much besides.
constexpr std::size_t stack_for_heddle = std::size_t{256} << 10;

/// Calls `work`, and returns when that does or when the thread exits. This frame is the thread's
/// outermost cleanup handler, and glibc's unwinding ends here because it is not told to go on.
template <class Work>
[[gnu::noinline]] void run_until_exit(Work work) {
  __pthread_unwind_buf_t target;
  if (set_unwind_target(&target, 0) == 0) {
    __pthread_register_cancel(&target);
    this_thread->can_exit = true;
    work();
  }
  __pthread_unregister_cancel(&target);
  this_thread->can_exit = this_thread->cancel.enabled = false;
}

void run_routine(Routine routine) noexcept {
  run_until_exit([&routine] {
    void* result = routine.posix != nullptr
                       ? routine.posix(routine.argument)
                       : reinterpret_cast<void*>(std::intptr_t{routine.c11(routine.argument)});
    this_thread->result = result;
  });
}

/// The process lives on until its last thread has ended.
void outlive_other_threads(Thread& self) {
  if (self.after_destructors != nullptr) self.after_destructors(self);
  self.run.touch_everything();
  self.run.scheduler.open_for_all(*self.exited);
  // More may be started meanwhile.
  for (TaskId id = 1; id < self.run.tasks.size(); ++id)
    self.run.step(self.run.tasks[id].self, Op::join, self.run.tasks[id].ended);
  self.memory.order.acquire_everything(self);
}

/// Empty for one from the pool. Nothing if there is none to be had.
std::optional<Stack> find_stack(Thread& self, StackRequest request) {
  if (request.memory != nullptr && request.size >= stack_for_heddle) {
    const auto begin = reinterpret_cast<std::uintptr_t>(request.memory);
    self.memory.races.forget(begin, begin + request.size);
    return Stack(request.memory, request.size - (begin + request.size) % 64);
  }
  if (request.size <= self.run.rules.stack_size) return Stack();
  const Stack stack = self.runtime.address_space().take_stack(request.size + stack_for_heddle);
  return stack.empty() ? std::nullopt : std::optional(stack);
}

void prepare_to_exit(Thread& self, void* result) {
  const Call call;
  if (!self.can_exit)
    give_up(self,
            "pthread_exit or was cancelled, outside the routine of a thread or a program's main");
  if (self.cancel.is_due()) self.acquire(self.cancellers);
  self.cancel.enabled = false;
  self.result = result;
}

}  // namespace

Thread* start_thread(Thread& self, Routine routine, StackRequest request, bool joinable) {
  const std::optional<Stack> stack = find_stack(self, request);
  if (!stack) return nullptr;
  auto body = [routine] { run_routine(routine); };
  std::string name = "thread" + std::to_string(self.run.boot->tasks_before + self.run.tasks.size());
  if (self.host->is_node()) name = fmt::format("{}/{}", self.host->name, name);
  TaskState& task = spawn_task(self.run, name, closure_of(body), *self.task.process, *stack);
  task.body.code = routine.posix != nullptr ? self.runtime.code_of(routine.posix, routine.argument)
                                            : reinterpret_cast<std::uintptr_t>(routine.c11);
  task.detached = !joinable;
  Thread& thread = self.thread_of(task);
  thread.joinable = joinable;
  if (request.memory == task.fiber.stack.data()) {
    thread.visible_stack = {request.memory, request.size};
  } else {
    thread.visible_stack =
        task.fiber.stack.last(request.size != 0 ? request.size : self.run.rules.stack_size);
  }
  return &thread;
}

int join_thread(Thread& self, pthread_t id, void** result, Expiry expiry) {
  Thread* thread = self.runtime.find_thread(id);
  const bool tries = expiry.time == no_wait;
  if (thread == nullptr) return ESRCH;
  if (thread == &self && tries) return EBUSY;
  if (!thread->joinable) return tries ? EBUSY : EINVAL;
  if (thread == &self || (self.joiner == thread && !tries)) return EDEADLK;
  if (thread->joiner != nullptr) return tries ? EBUSY : EINVAL;
  const Waiting waiting(self, expiry, Op::join, !tries);
  if (!tries) thread->joiner = &self;
  const Wake wake = self.run.step(thread->task.self, Op::join, *thread->exited, waiting.deadline);
  if (!tries) thread->joiner = nullptr;
  if (wake != Wake::opened) return tries ? EBUSY : expiry.is_valid ? ETIMEDOUT : EINVAL;
  self.acquire(thread->clock);
  if (result != nullptr) *result = thread->result;
  thread->joinable = false;
  if (thread->task.finished()) self.runtime.retire(*thread);
  return 0;
}

int detach_thread(Thread& self, pthread_t id) {
  Thread* thread = self.runtime.find_thread(id);
  if (thread == nullptr || !thread->joinable) return thread == nullptr ? ESRCH : EINVAL;
  if (thread->joiner != nullptr) return 0;
  thread->joinable = false;
  thread->task.detached = true;
  if (thread->task.finished()) self.runtime.retire(*thread);
  return 0;
}

int cancel_thread(Thread& self, pthread_t id) {
  Thread* thread = self.runtime.find_thread(id);
  if (thread == nullptr) return ESRCH;
  self.run.step(thread->task.self, Op::cancel);
  self.run.touch_everything();
  if (thread->task.finished()) return 0;
  thread->cancel.requested = true;
  self.release(thread->cancellers);
  if (thread->cancel.enabled && thread->wait.is_cancellable) {
    thread->wait.expiry.on_wall_clock = false;
    move_expiry(*thread, 0);
    // It must not use up a notification that comes before it runs.
    self.run.scheduler.dequeue(thread->task);
  } else if (thread->cancel.enabled && thread->cancel.asynchronous &&
             thread->task.pending.op != Op::stall && thread->task.blocked()) {
    give_up(self, "pthread_cancel, to end a thread asynchronously where it waits");
  }
  return 0;
}

void run_main(const std::function<int()>& main) {
  Thread& self = *this_thread;
  // The task itself must last, since the run ends with it.
  Gate exited{.holder = &self.task};
  self.exited = &exited;
  if (const Call call; call) offer_clock_drift(self.run, clock_of(self), "");
  run_until_exit([&main] { std::exit(main()); });
  destroy_key_values(self);
  outlive_other_threads(*Call());
  std::exit(0);
}

void exit_thread(Thread& self, void* result) {
  prepare_to_exit(self, result);
  HEDDLE_REAL(pthread_exit)(result);
  std::abort();
}

void act_on_cancellation(Thread& self) { exit_thread(self, PTHREAD_CANCELED); }

int sleep_thread(Expiry expiry) {
  if (!expiry.is_valid) return EINVAL;
  const int error = as_cancellation_point(
      [&](Thread& self) {
        const Waiting waiting(self, expiry, Op::sleep, true);
        sleep_until(self.run, waiting.deadline);
        return ETIMEDOUT;
      },
      AfterSignal::fails);
  return error == EINTR ? EINTR : 0;
}

}  // namespace heddle::detail::plain
