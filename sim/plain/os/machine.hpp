#pragma once

#include "plain/operating_system.hpp"
#include "plain/os/descriptor_table.hpp"
#include "plain/os/disk.hpp"
#include "plain/os/network.hpp"
#include "plain/os/network_faults.hpp"
#include "plain/os/signals.hpp"

namespace heddle::detail::plain::os {

/// All that the simulated kernel holds for one run. It is made by the first call that needs it.
class Machine final : public OperatingSystem {
 public:
  explicit Machine(Runtime& runtime);

  static Machine& of(Thread& self);
  /// Null if the run has none yet.
  static Machine* find(const Thread& self);

  [[nodiscard]] std::string describe_wait(const TaskState& task) const override;
  bool run_signal_handlers(Thread& self) override { return signals.run_handlers(self); }
  void on_mask_change(Thread& self) override { signals.on_mask_change(self); }
  [[nodiscard]] Nanos next_signal_time() const override;
  void end_run_of_check() override;

  struct BlockedCall {
    const char* name;
    const Waiter* waiter;
  };

  Network network;
  Signals signals;
  NetworkFaults faults;
  DescriptorTable descriptors;
  std::optional<Disk> disk;  ///< With private files.
  SignalTimer alarm{signals, {SIGALRM, SI_KERNEL}, CLOCK_MONOTONIC};
  Map<int, SignalTimer> timers;
  int timers_made = 0;
  Map<TaskId, BlockedCall> waits;  ///< The last of each task.
  /// How many threads are in a call that the C library has made for them, perhaps under its locks.
  std::uint32_t calls_within_library = 0;
  /// Every call is a step on this one object, so no order of calls is taken to be like another.
  Object object{"system", nullptr, UINT64_MAX - 1};

 private:
  void keep_open_descriptors();
};

}  // namespace heddle::detail::plain::os
