#pragma once

#include "plain/disk/inode.hpp"
#include "plain/os/file.hpp"

namespace heddle::detail::plain::os {

/// An open file or directory of the run's own.
class DiskFile final : public File {
 public:
  static constexpr std::uint64_t largest_size = std::uint64_t{1} << 44;

  DiskFile(disk::InodeRef its_inode, int open_flags);
  ~DiskFile() override;

  [[nodiscard]] bool is_path_only() const { return (flags & O_PATH) != 0; }
  [[nodiscard]] bool can_read() const { return !is_path_only() && (flags & O_WRONLY) == 0; }
  [[nodiscard]] bool can_write() const {
    return (flags & O_ACCMODE) == O_WRONLY || (flags & O_ACCMODE) == O_RDWR;
  }

  /// These move `at` past what they have done.
  long read_at(SystemCall& call, Buffers& into, std::uint64_t& at) const;
  long write_at(SystemCall& call, Buffers& from, std::uint64_t& at, int more_flags = 0) const;

  /// Gives `-EAGAIN` unless it `waits`.
  long take_lock(SystemCall& call, disk::Locks& locks, const disk::Lock& lock, bool waits);
  void drop_locks(disk::Locks& locks, const void* owner, disk::Range range = {}) const;

  Events readiness() override { return readable | writable; }
  long read(SystemCall& call, Buffers& into) override { return read_at(call, into, offset); }
  long write(SystemCall& call, Buffers& from) override { return write_at(call, from, offset); }
  long count_unread(SystemCall& call) override;
  void on_descriptor_closed() override;
  [[nodiscard]] mode_t type() const override { return inode->type(); }
  [[nodiscard]] std::string kind() const override;
  [[nodiscard]] std::string describe() const override;

  const disk::InodeRef inode;
  std::uint64_t offset = 0;  ///< For a directory, into `listing`.
  Vector<String> listing;    ///< As it was when the program began to read it.

 private:
  const TaskState* lock_holder_ = nullptr;  ///< Who took the lock that it waits for.
};

/// /dev/random and /dev/urandom.
class RandomDevice final : public File {
 public:
  using File::File;

  Events readiness() override { return readable | writable; }
  long read(SystemCall& call, Buffers& into) override;
  long write(SystemCall& call, Buffers& from) override;
  [[nodiscard]] mode_t type() const override { return S_IFCHR; }
  [[nodiscard]] std::string kind() const override { return "random bytes"; }
};

}  // namespace heddle::detail::plain::os
