// Locks. None of their members is a cancellation point. A name, where given, appears in reports
// and must outlive the lock.
#pragma once

#include <heddle/clock.hpp>
#include <heddle/detail/object.hpp>

namespace heddle {
namespace detail {

class Lock {
 public:
  constexpr Lock(bool recursive, const char* name) noexcept
      : recursive_(recursive), object_("mutex", name) {}

  void lock();
  bool try_lock();
  bool try_lock_until(Deadline when);
  bool try_lock_for(Timeout span) { return try_lock_until(Deadline(span)); }
  void unlock();

 protected:
  /// As part of the current step. The caller holds the lock, once.
  void unlock_without_step();
  [[nodiscard]] const TaskState* holder() const { return free_.holder; }

 private:
  friend class Condition;
  bool acquire(Op op, Nanos deadline);
  void register_in(Execution& run);

  Gate free_{.open = true};
  std::uint32_t depth_ = 0;
  bool recursive_;
  Object object_;
};

}  // namespace detail

/// Like `std::timed_mutex`.
class Mutex : public detail::Lock {
 public:
  constexpr Mutex() noexcept : Mutex(nullptr) {}
  constexpr explicit Mutex(const char* name) noexcept : Lock(false, name) {}
};

/// Like `std::recursive_timed_mutex`.
class RecursiveMutex : public detail::Lock {
 public:
  constexpr RecursiveMutex() noexcept : RecursiveMutex(nullptr) {}
  constexpr explicit RecursiveMutex(const char* name) noexcept : Lock(true, name) {}
};

/// Like `std::shared_timed_mutex`. A waiting writer does not hold back new readers.
class SharedMutex {
 public:
  constexpr SharedMutex() noexcept : SharedMutex(nullptr) {}
  constexpr explicit SharedMutex(const char* name) noexcept : object_("shared mutex", name) {}

  void lock() { try_lock_until({}); }
  bool try_lock() { return try_lock_for(Clock::duration::zero()); }
  bool try_lock_until(detail::Deadline when);
  bool try_lock_for(detail::Timeout span) { return try_lock_until(detail::Deadline(span)); }
  void unlock();

  void lock_shared() { try_lock_shared_until({}); }
  bool try_lock_shared() { return try_lock_shared_for(Clock::duration::zero()); }
  bool try_lock_shared_until(detail::Deadline when);
  bool try_lock_shared_for(detail::Timeout span) {
    return try_lock_shared_until(detail::Deadline(span));
  }
  void unlock_shared();

 private:
  void register_in(detail::Execution& run);
  void update(detail::Execution& run, detail::TaskState* writer);

  detail::Gate free_{.open = true};
  detail::Gate no_writer_{.open = true};
  std::uint32_t readers_ = 0;
  detail::Object object_;
};

}  // namespace heddle
