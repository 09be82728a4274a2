#pragma once

#include "plain/os/file.hpp"

namespace heddle::detail::plain::os {

/// The simulated descriptors of a run. Inherited ones stay real, and so do files unless they are
/// private. Both kinds share one range of numbers, and a new one of either kind gets the lowest
/// that is free.
class DescriptorTable {
 public:
  struct Entry {
    FileRef file;
    bool closes_on_exec = false;
    bool hides_real = false;  ///< `dup2` has put it in the place of a real one.
  };

  /// Null unless the descriptor is simulated.
  [[nodiscard]] File* find(int descriptor) const {
    const auto index = static_cast<std::size_t>(descriptor);
    return index < entries_.size() ? entries_[index].file.get() : nullptr;
  }
  Entry& entry(int descriptor) { return entries_[static_cast<std::size_t>(descriptor)]; }
  [[nodiscard]] int end() const { return static_cast<int>(entries_.size()); }

  /// Gives the number, which is `least` or more, or `-EMFILE`. Of `flags`, `O_CLOEXEC` counts.
  long add(FileRef file, int flags, int least = 0);
  /// Adds both or neither, and gives 0 or `-EMFILE`.
  long add_pair(FileRef first, FileRef other, int flags, int* numbers);
  /// As `dup2` does.
  long put(int descriptor, FileRef file, int flags);
  void close(int descriptor);

  /// Linux has just given this number to a real file, and does not know of the simulated ones.
  /// Moves the file to a number that is `least` or more if need be, and gives that.
  long adopt_real(long descriptor, int least = 0);
  /// A real descriptor has been closed, or has been replaced by another real one.
  void forget_real(int descriptor);
  /// Stands for a real descriptor until that is closed. Null if it is not open.
  File* real_file(int descriptor);
  /// Closes the real descriptors that have been adopted, for a machine that goes down.
  void close_real_ones() const;

 private:
  long take_lowest_free(int least);

  Vector<Entry> entries_;
  int first_untried_ = 0;
  Set<int> freed_;  ///< Those below `first_untried_` that may be free.
  Map<int, FileRef> real_files_;
  Set<int> adopted_;
};

bool is_really_open(int descriptor);
/// One more than the highest number that the process may use.
long descriptor_limit();

}  // namespace heddle::detail::plain::os
