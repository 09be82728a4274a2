#pragma once

#include <threads.h>

#include <cerrno>

namespace heddle::detail::plain {

/// What a function of <threads.h> gives for an error number of POSIX.
inline int c11_result(int error) {
  switch (error) {
    case 0:
      return thrd_success;
    case ENOMEM:
      return thrd_nomem;
    case ETIMEDOUT:
      return thrd_timedout;
    case EBUSY:
      return thrd_busy;
    default:
      return thrd_error;
  }
}

}  // namespace heddle::detail::plain
