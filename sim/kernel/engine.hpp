#pragma once

#include <cstddef>
#include <memory>

#include "fiber/fiber.hpp"
#include "fiber/stack_pool.hpp"
#include "kernel/crash_guard.hpp"
#include "kernel/scheduler.hpp"
#include "kernel/thread_runtime.hpp"
#include "kernel/timer_heap.hpp"

namespace heddle::detail {

/// Called while an exception that left a task, a watch or an operation is being handled. It ends
/// the run if the exception is how some test framework gives a verdict, and else does nothing.
using ExceptionTranslator = void (*)(Execution&);

struct EngineOptions {
  std::unique_ptr<ThreadRuntime> threads{};  ///< Null unless plain threads are simulated.
  ExceptionTranslator translate_exception = nullptr;
};

/// What outlives a run. An engine serves one run at a time, on the OS thread that made it.
struct Engine {
  Engine(std::size_t stack_size, EngineOptions options)
      : stacks(stack_size),
        threads(std::move(options.threads)),
        translate_exception(options.translate_exception) {
    if (!threads) return;
    host.tls = __builtin_thread_pointer();
    stacks.place_at(threads->place_for_stacks());
  }

  Switcher switcher;
  Fiber host;  ///< The OS thread's own context, from which runs start and to which they return.
  StackPool stacks;
  CrashGuard crash_guard;
  std::unique_ptr<ThreadRuntime> threads;
  ExceptionTranslator translate_exception;

  // Memory that each run borrows. It carries no state from one to the next.
  TaskTable::Storage task_storage;
  Scheduler::Storage scheduler_storage;
  TimerHeap::Storage timer_storage;
};

}  // namespace heddle::detail
