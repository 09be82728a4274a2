#pragma once

#include <cstdint>
#include <string_view>

#include "kernel/rules.hpp"

namespace heddle::detail::plain {

class OperatingSystem;

/// What the threads of one machine share: those of a node that is a machine, or all the others.
struct HostState {
  [[nodiscard]] bool is_node() const { return !name.empty(); }

  std::string_view name{};  ///< Of the node.
  /// How many MiB its own copy of the files may take. 0 if its files are the real ones.
  std::uint64_t private_disk = 0;
  bool power_can_fail = false;
  DiskModel disk_model = DiskModel::posix;
  Nanos switched_on = 0;  ///< What its steady clock showed then.
  /// Added to the number of each device. Libraries keep tables of files by device and inode in
  /// globals, where the files of two nodes, or of two boots, must not meet.
  std::uint64_t device_offset = 0;
  OperatingSystem* system = nullptr;  ///< Null until it is needed, and while a node is down.
};

}  // namespace heddle::detail::plain
