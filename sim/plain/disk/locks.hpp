#pragma once

#include "plain/disk/contents.hpp"

namespace heddle::detail::plain::disk {

struct Lock {
  /// An open file description; null for the process, whose own locks never conflict.
  const void* owner = nullptr;
  Range range{};
  bool is_exclusive = false;
  const TaskState* taker = nullptr;  ///< For reports.
};

/// The locks of one kind on one file: those of `fcntl`, or those of `flock`.
class Locks {
 public:
  /// Null if `wanted` can be had.
  [[nodiscard]] const Lock* find_conflict(const Lock& wanted) const;
  /// It replaces what its owner has in its range.
  void add(Lock lock);
  /// Whether the owner had anything there.
  bool remove(const void* owner, Range range = {});

 private:
  Vector<Lock> locks_;
};

}  // namespace heddle::detail::plain::disk
