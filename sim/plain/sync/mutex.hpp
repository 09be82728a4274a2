// Mutexes and condition variables. Results are the error numbers of POSIX.
#pragma once

#include <heddle/condition_variable.hpp>

#include "plain/sync/use.hpp"

namespace heddle::detail::plain {

struct MutexType {
  bool recursive = false;
  bool error_checking = false;
  bool robust = false;
  /// Linux keeps its owner, as for a robust one or one that inherits priorities.
  bool owner_in_kernel = false;

  [[nodiscard]] bool checks_owner() const { return recursive || error_checking || owner_in_kernel; }
};

struct MutexState : SyncState {
  /// Recursion is counted outside it, since one address may hold mutexes of several types in turn.
  struct NonRecursiveLock : Lock {
    NonRecursiveLock() : Lock(false, nullptr) {}
    using Lock::holder;
    using Lock::unlock_without_step;
  } lock;
  std::uint32_t depth = 0;
  bool is_hidden = false;  ///< It has an owner, but its `lock`, which takes steps, is not used.
  /// Of a robust mutex.
  enum class Health : std::uint8_t { sound, owner_died, unrecoverable } health = Health::sound;
  Location* location = nullptr;  ///< Of a robust mutex.
};

struct ConditionState : SyncState {
  Condition waiters{nullptr};
  const MutexState* mutex = nullptr;  ///< The one that it was last waited on with.
};

using MutexUse = Use<MutexState>;
using ConditionUse = Use<ConditionState>;

int lock_mutex(const MutexUse& mutex, MutexType type, Expiry expiry);
int unlock_mutex(const MutexUse& mutex, MutexType type);
/// Says that what a robust mutex guards is whole again.
int make_consistent(const MutexUse& mutex);
/// For a thread that ends: the next to lock each robust mutex that it holds is told so.
void abandon_robust_mutexes(Thread& self);

/// A condition may be destroyed once its waiters are notified, so a wait is no use of it
/// throughout. It is a cancellation point.
int wait_on_condition(ConditionState& condition, const MutexUse& mutex, MutexType type,
                      Expiry expiry);
void notify_condition(const ConditionUse& condition, bool all);

}  // namespace heddle::detail::plain
