#pragma once

#include "plain/disk/inode.hpp"

namespace heddle::detail::plain::disk {

/// What one call has done to the names in directories.
struct NameChange {
  struct Edit {
    InodeRef folder;
    String name;
    InodeRef before;
    InodeRef after;
  };

  Vector<Edit> edits;  ///< One, or for a rename, the old name's and then the new one's.
  Cause cause{};
  String text{};  ///< Only for a report: "the rename of a to b".
  /// For a rename over a file: how many changes the data of the moved file had had.
  std::uint64_t writes_before = 0;
  /// For a move between directories: the names on the way to the new one.
  Vector<std::pair<InodeRef, String>> path{};
};

/// The changes of names that are not yet durable. docs/files.md has the rules.
class NameLog {
 public:
  [[nodiscard]] bool empty() const { return changes_.empty(); }
  /// For one that has just been made.
  void add(NameChange change);
  /// For a sync of that file or directory.
  void sync(const Inode& inode);
  void sync_all() { settle(changes_.size()); }
  /// Lets the search pick which are lost, and undoes those.
  void lose_power(const LossPattern& pattern);

 private:
  void sync_folder(const Inode& folder);
  /// Makes the oldest so many durable.
  void settle(std::size_t count);
  void undo(std::size_t index);

  Vector<NameChange> changes_;
};

}  // namespace heddle::detail::plain::disk
