#pragma once

#include <cstdint>
#include <string_view>

#include "kernel/rules.hpp"
#include "kernel/task.hpp"

namespace heddle::detail {

/// Numbers the nodes and the endpoints of a run.
using HostId = std::uint32_t;

/// How a node goes down.
enum class Crash : std::uint8_t {
  process,  ///< Its operating system lives on, and so its disk loses nothing.
  power,
  silent_power,  ///< Its peers hear nothing from it until it is back.
};

struct MachineSettings {
  HostId host;
  std::string_view name;   ///< It lasts as long as the run.
  std::uint64_t max_disk;  ///< In MiB.
  DiskModel disk_model;
};

/// The descriptors, the network interface and the disk of a node that is a whole machine. The
/// runtime for plain threads provides it, and it lasts as long as the run.
class VirtualMachine {
 public:
  /// Starts afresh on the disk as it is. `first` has just been spawned, and is its first thread.
  virtual void boot(TaskState& first) = 0;
  /// Clears up after its threads, which have been killed. It may be called again while it is down.
  virtual void halt(Crash how) = 0;
  /// Frees what it has outside the memory of the run, which is over.
  virtual void end_run() = 0;

 protected:
  ~VirtualMachine() = default;
};

}  // namespace heddle::detail
