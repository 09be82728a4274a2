#pragma once

#include "plain/disk/inode.hpp"

namespace heddle::detail::plain::disk {

/// The program's mappings of its files. A file that has not changed is mapped from the real one.
/// Any other has a copy in memory, to which its shared mappings move when it first changes.
class Mappings {
 public:
  struct Mapping {
    Range addresses;
    std::uint64_t offset = 0;  ///< In the file.
    int protection = 0;
    bool may_write = false;  ///< The file was opened for that.
    InodeRef inode{};
  };

  /// Gives what `mmap` would. The begin of the addresses is what the program asks for.
  long map(Mapping wanted, int flags);
  /// These addresses have been unmapped, or mapped anew.
  void forget(Range addresses);
  void move(Range from, Range to);
  /// For a call of `mprotect` that is about to be made. Gives 0, or why it must not be.
  long protect(Range addresses, int protection);
  /// The shared mappings at those addresses, cut down to them.
  [[nodiscard]] Vector<Mapping> within(Range addresses) const;

  void before_change(Inode& inode);
  [[nodiscard]] bool any_can_store() const;
  void collect_stores();
  /// These two are for the end of a process or a run.
  void unmap_all() const;
  void close_copies();

 private:
  /// Gives the descriptor of its copy.
  int share(Inode& inode);
  void split_at(std::uint64_t address);
  void close_idle_copies();

  Map<std::uint64_t, Mapping> shared_;  ///< By their first address.
  Vector<InodeRef> copied_;
};

}  // namespace heddle::detail::plain::disk
