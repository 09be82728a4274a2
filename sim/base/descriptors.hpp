#pragma once

#include <fcntl.h>
#include <unistd.h>

namespace heddle::detail {

inline constexpr int first_own_descriptor = 240;

/// Gives one of heddle's own descriptors a high number, so that those of a program count from 3
/// however it is run. It closes on exec.
inline int moved_out_of_the_way(int descriptor) {
  const int moved = fcntl(descriptor, F_DUPFD_CLOEXEC, first_own_descriptor);
  if (moved < 0) return descriptor;
  close(descriptor);
  return moved;
}

}  // namespace heddle::detail
