// Tasks and their cancellation.
#pragma once

#include <cstddef>
#include <cstdint>
#include <exception>
#include <heddle/clock.hpp>
#include <heddle/detail/object.hpp>
#include <new>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

namespace heddle {

/// Thrown once in a cancelled task. It is no `std::exception`, so handlers for errors let it by.
struct Cancelled {};

class Task;
class TaskGroup;

namespace detail {

/// A callable, and how to move it to the top of a task's stack and call it there.
struct Closure {
  void* source;
  std::size_t size;
  void (*move_to)(void* storage, void* source);
  void (*call)(void* storage);
  void (*destroy)(void* storage);
};

template <class Function>
Closure closure_of(Function& function) {
  static_assert(std::is_invocable_v<Function&>, "a task takes no arguments");
  static_assert(alignof(Function) <= 64);
  return {&function, sizeof(Function),
          [](void* storage, void* source) {
            ::new (storage) Function(std::move(*static_cast<Function*>(source)));
          },
          [](void* storage) { static_cast<void>((*static_cast<Function*>(storage))()); },
          [](void* storage) { static_cast<Function*>(storage)->~Function(); }};
}

Task start_task(std::string_view name, const Closure& closure);
TaskState* state_of(const Task& task);

}  // namespace detail

/// Owns a task. Destroying it while the task runs cancels and joins the task.
class Task {
 public:
  Task() = default;
  Task(Task&& other) noexcept { *this = std::move(other); }
  Task& operator=(Task&& other) noexcept;
  ~Task() {
    if (state_ != nullptr && !joined_) stop();
  }

  /// Waits for the task to end. These are cancellation points, and may be called again.
  void join() { join_until({}); }
  bool join_until(detail::Deadline when);
  bool join_for(detail::Timeout span) { return join_until(detail::Deadline(span)); }

  /// Asks the task to stop at its next cancellation point. Does nothing if it has ended.
  void cancel();
  [[nodiscard]] bool done() const;

 private:
  friend Task detail::start_task(std::string_view, const detail::Closure&);
  friend detail::TaskState* detail::state_of(const Task&);
  friend class TaskGroup;
  void stop() noexcept;

  detail::TaskState* state_ = nullptr;
  std::uint64_t run_ = 0;
  bool joined_ = false;
};

/// Starts a task. An exception that leaves it fails the run.
template <class Function>
[[nodiscard]] Task spawn(std::string_view name, Function function) {
  return detail::start_task(name, detail::closure_of(function));
}

template <class Function>
[[nodiscard]] Task spawn(Function function) {
  return spawn({}, std::move(function));
}

/// Tasks that stand or fall together: an exception in one cancels the others.
class TaskGroup {
 public:
  TaskGroup() = default;
  /// Cancels and joins what still runs. An error that `join` never threw fails the run.
  ~TaskGroup();

  template <class Function>
  void spawn(std::string_view name, Function function) {
    adopt(heddle::spawn(name, std::move(function)));
  }
  template <class Function>
  void spawn(Function function) {
    spawn({}, std::move(function));
  }

  /// Waits for every task, cleanup included, then throws the first error that it has not thrown
  /// before. If the caller is cancelled meanwhile, the tasks are cancelled and awaited first.
  void join() { join_until({}); }
  bool join_until(detail::Deadline when);
  bool join_for(detail::Timeout span) { return join_until(detail::Deadline(span)); }

  /// Cancels every task, and any that is spawned later.
  void cancel();

  /// Every error so far, in order, those from cleanup too.
  [[nodiscard]] const std::vector<std::exception_ptr>& errors() const { return errors_; }

 private:
  void adopt(Task task);
  void cancel_tasks();
  bool await_tasks(detail::Deadline when);
  void throw_new_error();

  std::vector<Task> tasks_;
  std::vector<std::exception_ptr> errors_;
  std::size_t awaited_ = 0;
  std::size_t errors_thrown_ = 0;
  bool cancelled_ = false;
  detail::Object object_{"group", nullptr};
};

/// While one lives, the task that made it is not cancelled. A request waits until it is gone.
class Shield {
 public:
  Shield();
  Shield(const Shield&) = delete;
  Shield& operator=(const Shield&) = delete;
  ~Shield();

 private:
  detail::TaskState* task_;
};

/// Throws `Cancelled` if this task has been asked to stop. It takes no step.
void cancellation_point();

/// Offers the processor to other tasks.
void yield();

/// Waits, with no time passing, until every other task is blocked, settling or finished.
void settle();

}  // namespace heddle
