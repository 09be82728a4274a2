// Runs unmodified threaded code on the kernel. The folders below this one hold what the C library's
// synchronisation means, and the replaced functions and compiler hooks that lead there.
#pragma once

#include <pthread.h>
#include <sys/resource.h>

#include <map>
#include <memory>
#include <memory_resource>

#include "kernel/thread_runtime.hpp"
#include "plain/address_space.hpp"
#include "plain/node_streams.hpp"
#include "plain/operating_system.hpp"
#include "plain/region.hpp"
#include "plain/signal_masks.hpp"
#include "plain/thread.hpp"
#include "plain/watchdog.hpp"

namespace heddle::detail::plain {

struct RuntimeOptions {
  std::unique_ptr<FrameClassifier> classifier;
  /// The body is the program's `main`, and each run has a process to itself.
  bool whole_program = false;
  /// Off under a debugger, which would stop at each of its signals.
  bool watchdog = true;
  HangLimit hang_limit{};
};

/// What the threads of one run share, where a real process would ask the system.
struct ProcessState {
  LocalClock clock;  ///< Of the threads whose node has none of its own.
  bool has_read_wall_clock = false;
  std::uint64_t cpu_clock_readings = 0;
  std::uint64_t temporary_names = 0;  ///< How many have been made up.
  std::uint32_t locked_streams = 0;   ///< How many calls of `flockfile` are in force.
  /// How many threads are in a call that the C library has made for them, perhaps under its locks.
  std::uint32_t calls_within_library = 0;
  std::optional<rlimit> stack_limit;  ///< As the program has set it.
  bool has_read_random_device = false;
};

/// plain/os has the definition. Call it within a `Call`.
VirtualMachine& make_node_machine(const MachineSettings& settings);

class Runtime final : public ThreadRuntime {
 public:
  explicit Runtime(RuntimeOptions options);

  [[nodiscard]] bool runs_whole_program() const { return options_.whole_program; }
  [[nodiscard]] Arena& arena() const { return region_.arena; }

  [[nodiscard]] AddressSpace& address_space() { return address_space_; }
  [[nodiscard]] SystemCallTrap& trap() const { return region_.trap; }
  [[nodiscard]] Watchdog& watchdog() { return watchdog_; }
  /// The soft limit that the process had before any run.
  [[nodiscard]] rlim_t inherited_descriptor_limit() const { return descriptor_limit_.rlim_cur; }
  [[nodiscard]] ProcessState& process() const { return state_->process; }
  [[nodiscard]] WorkClock& work_clock() const { return state_->work_clock; }
  [[nodiscard]] NodeStreams& node_streams() const { return state_->node_streams; }
  [[nodiscard]] Leftovers& leftovers() const { return region_.leftovers; }
  [[nodiscard]] SignalMasks& signal_masks() const { return state_->signal_masks; }

  /// Those that are running or joinable, with null in between.
  [[nodiscard]] std::span<Thread* const> threads() const { return state_->thread_by_block; }
  /// The joinable or running thread with this id, if there is one.
  [[nodiscard]] Thread* find_thread(pthread_t id) const;
  /// Frees the id and the thread-local block of a thread that has ended, and that nobody may join.
  void retire(Thread& thread);
  /// For the threads of a machine that has crashed: frees their locks, and retires them. All that
  /// they have done happens before what the caller does next.
  void bury_threads(const HostState& host);
  /// What tells the threads that run the same code from others.
  std::uintptr_t code_of(void* (*routine)(void*), const void* argument);

 private:
  /// All that lasts one run. It is dropped whole, with no destructor run.
  struct RunState {
    RunState(Execution& run, Region& region, FrameClassifier& classifier,
             std::pmr::memory_resource& storage)
        : memory(run, region.blank_shadow(), region.arena, classifier, storage) {}

    MemoryModel memory;
    ProcessState process;
    HostState host;  ///< Of the threads that are on no machine.
    std::pmr::vector<VirtualMachine*> machines{&memory.storage};
    NodeStreams node_streams{memory.storage};
    WorkClock work_clock{memory.run};
    SignalMasks signal_masks;
    std::pmr::vector<Thread*> thread_by_block{&memory.storage};
    /// For each stack that a thread has left, how far down it was used.
    std::pmr::map<std::byte*, std::uintptr_t> used_stacks{&memory.storage};
  };

  [[nodiscard]] std::byte* place_for_stacks() const override { return address_space_.for_stacks(); }
  void begin_run(Execution& run) override;
  void end_run() override;
  void on_spawn(TaskState& task, const TaskState* parent) override;
  void on_start() override;
  void on_exit() override;
  void on_watch(bool begins) override;
  void call_unobserved(const std::function<void()>& work) override;
  [[nodiscard]] bool program_has_own_malloc() const override { return has_own_malloc; }
  void on_generator() override;
  void tell_accesses() override;
  void on_checkpoint() override;
  void before_step() override;
  void on_fatal_signal() override;
  void fail_if_stuck() override;
  [[nodiscard]] std::string describe_wait(const TaskState& task) const override;
  VirtualMachine& add_machine(const MachineSettings& settings) override;
  void on_wall_clock_shift(const LocalClock& clock, Nanos shift) override;
  void after_fork() override;
  void learn_from(const Rules& rules, const Outcome& outcome) override;

  TlsBlock& take_block();
  void forget_earlier_user(const TlsBlock& block, Stack stack);

  RuntimeOptions options_;
  Region& region_;
  AddressSpace address_space_;
  Watchdog watchdog_{options_.hang_limit};
  RunState* state_ = nullptr;
  rlimit descriptor_limit_{};
  bool has_installed_trap_ = false;
  std::uintptr_t std_thread_routine_ = 0;
};

}  // namespace heddle::detail::plain
