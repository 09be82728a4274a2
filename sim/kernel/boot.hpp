// A run of a whole program may start it several times, since the power may fail. Each start is a
// boot, and is made as a run of its own. This is all that passes from one to the next.
#pragma once

#include <sys/stat.h>

#include <algorithm>
#include <cstdint>
#include <heddle/clock.hpp>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "kernel/choice.hpp"

namespace heddle::detail {

/// A file, a directory or a link.
struct StoredFile {
  static constexpr std::uint64_t page_size = 4096;

  struct stat status {};
  bool is_changed = false;                     ///< By the run, which includes making or moving it.
  bool is_rewritten = false;                   ///< Its bytes have changed.
  std::string real_path;                       ///< What it began as; "" if the run has made it.
  std::uint64_t real_size = 0;                 ///< How much of the real file still shows.
  std::map<std::uint64_t, std::string> pages;  ///< By number. They hide the real file.
  std::string target;                          ///< Of a symbolic link.
  /// Indices into the image. They hide the real directory's, and an empty one hides a name.
  std::map<std::string, std::optional<std::uint32_t>> entries;
};

/// The files that a run has looked at or changed. The first is the root directory.
struct DiskImage {
  std::vector<StoredFile> files;
  std::uint64_t files_made = 0;
};

/// What a power loss leaves.
struct Remains {
  DiskImage disk;
  std::string printed;  ///< On standard output, by all boots so far.
  Nanos elapsed = 0;    ///< In this boot.
  Nanos wall_clock = 0;
};

/// The most opportunities to fail that the power has had in one boot.
struct PowerPoints {
  void add(const PowerPoints& other) {
    in_first_boot = std::max(in_first_boot, other.in_first_boot);
    in_recovery = std::max(in_recovery, other.in_recovery);
  }

  std::uint64_t in_first_boot = 0;
  std::uint64_t in_recovery = 0;
};

struct Boot {
  std::uint32_t number = 0;          ///< From 0.
  const Remains* remains = nullptr;  ///< Null for the first.
  std::uint64_t steps_before = 0;
  TaskId tasks_before = 0;
  /// How many opportunities the power has had in such a boot before; 0 if that is not known.
  std::uint64_t expected_points = 0;
};

inline constexpr Boot first_boot;
inline constexpr std::uint32_t most_power_losses = 3;
/// The name of the fault.
inline constexpr std::string_view power_loss = "power_loss";
/// How the names of the faults begin that a power loss brings with it.
inline constexpr std::string_view loss_prefix = "lost_";
/// From a power loss to the next boot.
inline constexpr Nanos time_to_boot = 60'000'000'000;

}  // namespace heddle::detail
