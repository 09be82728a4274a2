#pragma once

#include "plain/disk/file_system.hpp"
#include "plain/os/power.hpp"

namespace heddle::detail::plain::os {

/// The part of the simulated kernel that exists only with private files.
class Disk {
 public:
  /// `image` is null for the real files as they are.
  explicit Disk(const DiskImage* image) : files(image) {}

  /// Lets the fault `io_error` strike.
  bool fails(SystemCall& call);
  /// Lets the fault `disk_full` strike, and gives for how many of `count` new bytes there is room.
  std::uint64_t room_for(SystemCall& call, std::uint64_t count);

  /// Syncs a file or a directory, and gives 0 or `-EIO`. The power may fail first.
  long sync(SystemCall& call, disk::Inode& inode, disk::Range range = {});
  void wake_lock_waiters();

  disk::FileSystem files;
  Power power{files};
  Vector<std::weak_ptr<File>> lock_waiters;

 private:
  std::uint64_t io_errors_ = 0;
  std::uint64_t times_full_ = 0;
  bool has_cut_write_ = false;  ///< The next one that needs room finds none.
};

}  // namespace heddle::detail::plain::os
