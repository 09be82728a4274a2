#pragma once

#include <condition_variable>
#include <heddle/mutex.hpp>

namespace heddle {
namespace detail {

class Condition {
 public:
  constexpr explicit Condition(const char* name) noexcept : object_("condition", name) {}

  void notify_one();
  void notify_all();
  /// As part of the current step.
  void notify_without_step(bool all);
  /// False on a timeout. Holds `lock` again however it ends. `deadline` is read only once the
  /// lock is given up, so another task may change it until then.
  bool wait(Lock& lock, const Nanos& deadline);
  [[nodiscard]] bool in_use() const { return object_.pending != 0; }

 private:
  void wake(Execution& run, bool all);
  void move_to_lock(Execution& run, TaskState& waiter);

  TaskList waiters_{};
  Object object_;
};

}  // namespace detail

/// Like `std::condition_variable`, over a `std::unique_lock` of a `Mutex` or a `RecursiveMutex`.
/// The search chooses which waiter `notify_one` wakes, and when a wait ends for no reason. A wait
/// is a cancellation point, and takes the lock again before it throws.
class ConditionVariable {
 public:
  constexpr ConditionVariable() noexcept : ConditionVariable(nullptr) {}
  constexpr explicit ConditionVariable(const char* name) noexcept : condition_(name) {}

  void notify_one() { condition_.notify_one(); }
  void notify_all() { condition_.notify_all(); }

  template <class Guard>
  void wait(Guard& guard) {
    wait_until(guard, {});
  }
  template <class Guard, class Predicate>
  void wait(Guard& guard, Predicate ready) {
    while (!ready()) wait(guard);
  }

  template <class Guard>
  std::cv_status wait_until(Guard& guard, detail::Deadline when) {
    return condition_.wait(*guard.mutex(), when.time) ? std::cv_status::no_timeout
                                                      : std::cv_status::timeout;
  }
  template <class Guard, class Predicate>
  bool wait_until(Guard& guard, detail::Deadline when, Predicate ready) {
    while (!ready()) {
      if (wait_until(guard, when) == std::cv_status::timeout) return ready();
    }
    return true;
  }

  template <class Guard>
  std::cv_status wait_for(Guard& guard, detail::Timeout span) {
    return wait_until(guard, detail::Deadline(span));
  }
  template <class Guard, class Predicate>
  bool wait_for(Guard& guard, detail::Timeout span, Predicate ready) {
    return wait_until(guard, detail::Deadline(span), ready);
  }

 private:
  detail::Condition condition_;
};

}  // namespace heddle
