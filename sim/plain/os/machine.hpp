#pragma once

#include "plain/operating_system.hpp"
#include "plain/os/descriptor_table.hpp"
#include "plain/os/disk.hpp"
#include "plain/os/network.hpp"
#include "plain/os/network_faults.hpp"
#include "plain/os/signals.hpp"

namespace heddle::detail::plain::os {

/// All that the simulated kernel holds for one boot of a node that is a machine, or for all other
/// threads of a run. Theirs is made by the first call that needs it.
class Machine final : public OperatingSystem {
 public:
  /// For the host of the current thread. `its_disk` is null if the files are the real ones.
  Machine(Runtime& runtime, Internet& internet, Disk* its_disk);

  static Machine& of(Thread& self);
  /// Null if it has none yet.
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
  NetworkFaults& faults;
  DescriptorTable descriptors;
  Disk* disk;  ///< With private files.
  SignalTimer alarm{signals, {SIGALRM, SI_KERNEL}, CLOCK_MONOTONIC};
  Map<int, SignalTimer> timers;
  int timers_made = 0;
  Map<TaskId, BlockedCall> waits;  ///< The last of each task.
  Object& object;                  ///< The one of its `Internet`.

 private:
  void keep_open_descriptors();
};

}  // namespace heddle::detail::plain::os
