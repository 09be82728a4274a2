#pragma once

#include <filesystem>

#include "sweep/sweep_state.hpp"

namespace heddle::detail {

/// Keeps other sweeps out of an output folder, but lets in the other shards of this one.
///
/// It is made of POSIX locks on single bytes of an empty file. Those work over NFS, are not handed
/// on to workers, and go with their process however that ends.
class FolderLock {
 public:
  /// Until `claim`, any other sweep that starts there waits, so saved results can be read safely.
  /// Nothing is locked if `folder` is empty or cannot be written to.
  explicit FolderLock(const std::filesystem::path& folder);
  FolderLock(const FolderLock&) = delete;
  FolderLock& operator=(const FolderLock&) = delete;
  ~FolderLock();

  /// Throws `InputError` if another sweep, or this same shard, is at work in the folder.
  void claim(const SweepState& state);

 private:
  bool lock_byte(int command, short type, off_t place) const;
  /// Whether another process has locked any byte from `begin` up to `end`.
  [[nodiscard]] bool is_locked(off_t begin, off_t end) const;

  std::filesystem::path path_;
  int file_ = -1;
};

}  // namespace heddle::detail
