#pragma once

#include <fmt/format.h>

#include "kernel/no_verdict.hpp"
#include "plain/thread.hpp"

namespace heddle::detail::plain::disk {

/// The memory that a run's files take.
class Quota {
 public:
  /// Ends the run with no verdict unless there is room for so many more bytes.
  void require(std::uint64_t bytes) const {
    Execution& run = this_thread->run;
    if (used_ + bytes <= run.rules.private_disk << 20) return;
    stop_without_verdict(
        run, fmt::format("the run's own files take more than {} MiB; if that is meant, raise {}",
                         run.rules.private_disk, "--max-disk, or max_disk in a check"));
  }
  void take(std::uint64_t bytes) {
    require(bytes);
    used_ += bytes;
  }
  void give_back(std::uint64_t bytes) { used_ -= bytes; }
  [[nodiscard]] std::uint64_t used() const { return used_; }

 private:
  std::uint64_t used_ = 0;
};

}  // namespace heddle::detail::plain::disk
