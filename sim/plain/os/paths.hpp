// From the arguments of a call to a place among the private files.
#pragma once

#include "plain/disk/file_tree.hpp"
#include "plain/os/disk_file.hpp"
#include "plain/os/system_call.hpp"

namespace heddle::detail::plain::os {

struct PathArgument {
  int folder;  ///< A descriptor, or `AT_FDCWD`.
  const char* path;
  int flags = 0;  ///< `AT_EMPTY_PATH` and `AT_SYMLINK_NOFOLLOW` count.
};

/// Null unless the descriptor is of a private file.
DiskFile* find_disk_file(const Machine& machine, int descriptor);
/// Where Linux says that a real descriptor's file is; "" if nowhere.
std::string path_of_real_descriptor(int descriptor);

/// Takes no step. Gives 0 or an error.
long locate(Machine& machine, PathArgument argument, disk::LastPart last, disk::Place& place);

// These take the call's step, and give 0, an error or `pass_on`.

/// For a call that only looks. It gives `-ENOENT` for a name that is free.
///
/// It takes no step for the system's own files, which libraries read only once in a process.
long look_at(SystemCall& call, PathArgument argument, disk::Place& place);
/// For a call that adds or removes a name. The power may fail first.
long begin_change_of_name(SystemCall& call, PathArgument argument, disk::Place& place,
                          disk::LastPart last = disk::LastPart::entry);
/// For a call that changes a file that exists. The power may fail first.
long begin_change_of_file(SystemCall& call, PathArgument argument, disk::Place& place);

}  // namespace heddle::detail::plain::os
