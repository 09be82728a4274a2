#pragma once

#include "runner/request.hpp"

namespace heddle::detail {

/// Runs one program as often as it is asked to. Searching, shrinking and replay know no more of
/// the program than this.
class Runner {
 public:
  virtual ~Runner() = default;
  /// The result is valid until the next run. The caller may move parts out of it.
  virtual RunResult& run(const Request& request) = 0;
  /// They may be changed between runs, but for the stack size.
  virtual Rules& rules() = 0;
};

}  // namespace heddle::detail
