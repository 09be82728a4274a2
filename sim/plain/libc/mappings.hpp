#pragma once

#include "plain/os/disk_file.hpp"

namespace heddle::detail::plain {

/// The private file that a call of `mmap` is about; null if there is none.
const os::DiskFile* find_mapped_file(int flags, int descriptor);

}  // namespace heddle::detail::plain
