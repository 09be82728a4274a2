#pragma once

#include <sys/stat.h>

#include "plain/disk/file_data.hpp"
#include "plain/disk/locks.hpp"

namespace heddle::detail::plain::disk {

struct Inode;
using InodeRef = std::shared_ptr<Inode>;

/// A file, a directory or a link, apart from its names.
struct Inode : std::enable_shared_from_this<Inode> {
  Inode(Quota& quota, std::uint64_t its_number) : number(its_number), data(quota) {}

  [[nodiscard]] mode_t type() const { return status.st_mode & S_IFMT; }
  [[nodiscard]] bool is_folder() const { return type() == S_IFDIR; }
  [[nodiscard]] bool is_real() const { return !real_path.empty(); }
  /// Whether its bytes are still those of the real file.
  [[nodiscard]] bool has_real_contents() const {
    return is_real() && !is_rewritten && data.shared_copy() < 0;
  }
  /// As `stat` gives it.
  [[nodiscard]] struct stat describe() const;
  /// From the root, by the name that it was last given.
  [[nodiscard]] std::string path() const;
  [[nodiscard]] bool lies_in(const Inode& folder) const;

  /// Whether the program has all of `R_OK`, `W_OK` and `X_OK` that are in `wanted`.
  [[nodiscard]] bool permits(int wanted) const;
  [[nodiscard]] bool is_owned_by_program() const;

  /// Sets the time of the last change, and if its data or entries have changed, of that too.
  void touch(bool is_modified);
  /// Gives a name in this directory to `inode`, or with null, takes it away.
  void set_entry(std::string_view entry_name, InodeRef inode);

  const std::uint64_t number;  ///< Counts the inodes of a boot.
  struct stat status {};       ///< But for the size of a file, and the count of links.
  std::uint64_t names = 0;
  String real_path;  ///< What it began as; "" if the run has made it.
  bool is_changed = false;
  bool is_rewritten = false;  ///< It has been written to, or given a length.
  InodeRef parent;            ///< Null for the root.
  String name;
  VectorClock order{this_thread->memory.storage};

  // For a directory.
  /// Those that are known so far. Null says that there is none, whatever the real one has.
  Map<String, InodeRef> entries;
  std::int64_t subfolders = 0;
  bool is_listed = false;  ///< All are known.

  String target;  ///< Of a symbolic link.

  // For a file.
  FileData data;
  String written_as;  ///< For reports: its name when it was last written to.
  Locks record_locks;
  Locks whole_locks;
  std::uint32_t mappings = 0;  ///< Shared ones.
  bool can_be_linked = false;  ///< Though it has no name, since `O_TMPFILE` has made it.
};

}  // namespace heddle::detail::plain::disk
