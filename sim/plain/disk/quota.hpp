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
    const HostState& host = *this_thread->host;
    if (used_ + bytes <= host.private_disk << 20) return;
    stop_without_verdict(
        this_thread->run,
        fmt::format("{}'s own files take more than {} MiB; if that is meant, raise {}",
                    host.is_node() ? host.name : "the run", host.private_disk,
                    host.is_node() ? "its max_disk" : "--max-disk, or max_disk in a check"));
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
