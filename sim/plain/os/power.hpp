#pragma once

#include "plain/disk/file_system.hpp"
#include "plain/os/descriptor_table.hpp"

namespace heddle::detail::plain::os {

/// Lets the power fail in a run that has a recovery. What a recovery finds depends only on the
/// calls that change or sync files and on what has been printed, so only those are opportunities.
class Power {
 public:
  enum class Before : std::uint8_t {
    change,
    promise,  ///< A sync, or output. A loss just before one has the most to take.
  };

  explicit Power(disk::FileSystem& files) : files_(files) {}

  /// Gives the program what it has printed in earlier boots to read, and keeps what it prints now.
  void begin_boot(DescriptorTable& descriptors);
  /// It does not return if the power fails.
  void offer(SystemCall& call, Before what);
  /// The first boot always ends in a power loss.
  void on_program_exit();

  String printed;  ///< In this boot.

 private:
  [[nodiscard]] bool strikes(Before what);
  [[noreturn]] void cut(const std::string& when);

  disk::FileSystem& files_;
  std::uint64_t points_ = 0;
  std::uint64_t version_at_last_point_ = 0;  ///< Of the files and the output together.
  // For a sampled run.
  std::uint64_t target_ = UINT64_MAX;
  bool waits_for_promise_ = false;
};

}  // namespace heddle::detail::plain::os
