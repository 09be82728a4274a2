// Mutexes and condition variables. Results are the error numbers of POSIX.
#pragma once

#include <heddle/condition_variable.hpp>

#include "plain/sync/use.hpp"

namespace heddle::detail::plain {

enum class MutexType : std::uint8_t { normal, recursive, error_checking };

struct MutexState : SyncState {
  /// Recursion is counted outside it, since one address may hold mutexes of several types in turn.
  struct NonRecursiveLock : Lock {
    NonRecursiveLock() : Lock(false, nullptr) {}
    using Lock::unlock_without_step;
  } lock;
  std::uint32_t depth = 0;
};

struct ConditionState : SyncState {
  Condition waiters{nullptr};
  const MutexState* mutex = nullptr;  ///< The one that it was last waited on with.
};

using MutexUse = Use<MutexState>;
using ConditionUse = Use<ConditionState>;

int lock_mutex(const MutexUse& mutex, MutexType type, Nanos deadline);
int unlock_mutex(const MutexUse& mutex, MutexType type);

/// A condition may be destroyed once its waiters are notified, so a wait is no use of it
/// throughout.
int wait_on_condition(ConditionState& condition, const MutexUse& mutex, Nanos deadline);
void notify_condition(const ConditionUse& condition, bool all);

}  // namespace heddle::detail::plain
