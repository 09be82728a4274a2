#include "plain/runtime.hpp"

#include <execinfo.h>
#include <fmt/format.h>
#include <netdb.h>
#include <unwind.h>

#include <clocale>
#include <heddle/on_exit.hpp>
#include <system_error>

#include "kernel/failure.hpp"
#include "kernel/no_verdict.hpp"
#include "memory/modules.hpp"
#include "plain/clocks.hpp"
#include "plain/instrumentation.hpp"
#include "plain/stuck_threads.hpp"
#include "plain/thread_locals.hpp"
#include "plain/time_stamp_counter.hpp"
#include "plain/waits.hpp"

namespace heddle::detail::plain {
namespace {

/// libstdc++ counts the threads in `atomic::wait`, and all that is built on it, in a static table.
/// Those of a failed run never leave, and would make later runs take other steps.
void forget_library_waiters() {
#if defined(_GLIBCXX_RELEASE) && _GLIBCXX_RELEASE < 16
  constexpr std::uintptr_t slots = 16;
  for (std::uintptr_t slot = 0; slot < slots; ++slot) {
    std::__detail::__waiter_pool_base::_S_for(reinterpret_cast<const void*>(slot << 2))._M_wait = 0;
  }
#endif
}

}  // namespace

constinit thread_local Thread* this_thread = nullptr;

void give_up(Thread& self, std::string_view call) {
  end_without_failure(self.run, Ending::uncontrolled,
                      fmt::format("{} called {}, {}.", self.task.name, call, beyond_control));
  std::abort();
}

Runtime::Runtime(RuntimeOptions options)
    : options_(std::move(options)), region_(Region::of_this_os_thread()) {
  // Starting real threads also clears __libc_single_threaded, which turns on shared_ptr's atomics.
  constexpr std::size_t usual_threads = 8;
  region_.blocks.reserve(usual_threads);
  // The unwinder initialises itself on first use, which must not be within a run.
  _Unwind_Backtrace([](_Unwind_Context*, void*) { return _URC_END_OF_STACK; }, nullptr);
  // So does the C library's link to it, which `pthread_exit` uses.
  void* frame = nullptr;
  backtrace(&frame, 1);
  raw_system_call(SYS_getrlimit, RLIMIT_NOFILE, &descriptor_limit_);
  if (options_.watchdog) watchdog_.start();
}

// Neither a timer nor the trap survives a fork.
void Runtime::after_fork() {
  has_installed_trap_ = has_installed_trap_ && region_.trap.is_on() && region_.trap.install();
  if (options_.watchdog) watchdog_.start();
}

void Runtime::learn_from(const Rules& rules, const Outcome& outcome) {
  for (const auto& [address, kind] : outcome.new_frame_kinds)
    options_.classifier->remember(address, rules.suppressions, kind);
  learn_instrumentation_from(outcome);
  region_.blocks.reserve(outcome.threads_at_once);
}

void Runtime::begin_run(Execution& run) {
  std::pmr::memory_resource& storage = region_.empty_storage();
  state_ = std::pmr::polymorphic_allocator<>(&storage).new_object<RunState>(
      run, region_, *options_.classifier, storage);
  // A run begins a day after its machine was started.
  state_->host = {.private_disk = run.rules.private_disk,
                  .power_can_fail = run.rules.recover.has_value(),
                  .disk_model = run.rules.disk_model,
                  .switched_on = run.rules.start - 86'400 * second};
  if (const Remains* remains = run.boot->remains)
    state_->process.clock.wall_offset =
        saturating_add(remains->wall_clock - run.now(), time_to_boot);
  region_.blocks.give_back_all();
  address_space_.rewind();
  if (run.rules.simulates_io) {
    has_installed_trap_ = has_installed_trap_ || region_.trap.install();
    if (!has_installed_trap_)
      record_no_verdict(run, "this run needs Linux 5.11 or later, to catch its system calls");
    region_.trap.turn(has_installed_trap_);
  }
  if (runs_whole_program() && run.rules.work_takes_time) trap_time_stamp_counter();
}

void Runtime::end_run() {
  const bool keeps_traps = process_watcher != nullptr;
  if (!keeps_traps) region_.trap.turn(false);
  state_->memory.run.outcome.threads_at_once = static_cast<std::uint32_t>(
      std::min<std::size_t>(state_->thread_by_block.size(), most_prepared_threads));
  for (VirtualMachine* machine : state_->machines) machine->end_run();
  if (OperatingSystem* system = state_->host.system; system != nullptr && !runs_whole_program())
    system->end_run_of_check();
  if (runs_whole_program() && !keeps_traps) free_time_stamp_counter();
  state_->signal_masks.restore();
  const bool has_killed_threads = !state_->machines.empty();
  if (has_killed_threads) region_.collect_leftovers();
  region_.arena.end_run();
  if ((state_->memory.run.outcome.cut_short || has_killed_threads) && !runs_whole_program())
    forget_library_waiters();
  if (runs_whole_program()) add_instrumentation_to(state_->memory.run.outcome);
}

TlsBlock& Runtime::take_block() {
  // What the C library allocates for a real thread must outlive the run.
  const SystemCallTrap::Bypass bypass(region_.trap);
  Thread* const spawner = std::exchange(this_thread, nullptr);
  TlsBlock* block = region_.blocks.take();
  this_thread = spawner;
  if (block == nullptr && spawner == nullptr)
    throw std::system_error(EAGAIN, std::generic_category(), "heddle cannot start a thread");
  if (block == nullptr)
    give_up(*spawner, "pthread_create, for more threads at once than this system allows");
  block->reset();
  return *block;
}

/// A new thread must not seem to race with the one that had its block or its stack before.
void Runtime::forget_earlier_user(const TlsBlock& block, Stack stack) {
  RaceDetector& races = state_->memory.races;
  if (block.index < state_->thread_by_block.size()) {
    for (const TlsBlock::Segment& segment : std::span(block.segments).first(block.segment_count)) {
      const auto begin = reinterpret_cast<std::uintptr_t>(segment.memory.data());
      races.forget(begin, begin + segment.memory.size());
    }
    const auto error = reinterpret_cast<std::uintptr_t>(&block.own_copy_of(errno));
    races.forget(error, error + sizeof(int));
  }
  if (const auto used = state_->used_stacks.find(stack.data()); used != state_->used_stacks.end())
    races.forget(used->second, reinterpret_cast<std::uintptr_t>(stack.data() + stack.size()));
}

void Runtime::on_spawn(TaskState& task, const TaskState* parent) {
  MemoryModel& memory = state_->memory;
  TlsBlock& block = take_block();
  forget_earlier_user(block, task.fiber.stack);
  Thread& thread = *std::pmr::polymorphic_allocator<>(&memory.storage)
                        .new_object<Thread>(*this, memory, task, block);
  thread.host = &state_->host;
  if (parent != nullptr) {
    const Thread& spawner = thread.thread_of(*parent);
    thread.heritage = spawner.heritage;
    if (parent->process == task.process) thread.host = spawner.host;
  } else {
    std::string_view(program_invocation_short_name)
        .copy(thread.heritage.name.data(), thread.heritage.name.size() - 1);
    thread.joinable = true;
  }
  thread.keeps_calls = memory.run.journal != nullptr && memory.run.journal->takes_backtraces();
  memory.order.add_task(thread, parent != nullptr ? &memory.order.memory_of(*parent) : nullptr);
  memory.races.update_fast_shadow(thread);
  if (block.index == state_->thread_by_block.size()) state_->thread_by_block.push_back(nullptr);
  state_->thread_by_block[block.index] = &thread;
  task.fiber.tls = block.base;
  block.own_copy_of(this_thread) = &thread;
  block.own_copy_of(current_run) = &memory.run;
}

void Runtime::on_start() {
  Thread& self = *this_thread;
  clear_keys();
  self.block.reset_loaded_libraries([&](std::span<std::byte> memory) {
    const auto begin = reinterpret_cast<std::uintptr_t>(memory.data());
    self.memory.races.forget(begin, begin + memory.size());
  });
  // The C library's own variables, which `TlsBlock::reset` leaves alone.
  uselocale(LC_GLOBAL_LOCALE);
  errno = h_errno = 0;
  self.in_runtime = false;
  run_signal_handlers(self);
}

void Runtime::on_exit() {
  Thread& self = *this_thread;
  destroy_thread_locals(self);
  destroy_key_values(self);
  run_signal_handlers(self);
  self.in_runtime = self.is_ending = true;
  if (OperatingSystem* system = self.host->system) system->on_mask_change(self);
  if (self.after_destructors != nullptr) self.after_destructors(self);
  self.memory.order.finish_task(self);
  const Stack stack = self.task.fiber.stack;
  if (self.task.owns_stack) address_space_.give_back_stack(stack);
  constexpr std::uintptr_t margin = 4096;
  self.note_frame();
  state_->used_stacks[stack.data()] =
      std::max(self.lowest_frame - margin, reinterpret_cast<std::uintptr_t>(stack.data()));
  if (!self.joinable) retire(self);
}

// A watch is the user's code, even when it is called from within a replaced function.
void Runtime::on_watch(bool begins) {
  Thread& self = *this_thread;
  if (begins) self.in_runtime_before_watch = self.in_runtime;
  self.in_runtime = !begins && self.in_runtime_before_watch;
  self.memory.races.update_fast_shadow(self);
}

void Runtime::call_unobserved(const std::function<void()>& work) {
  if (this_thread == nullptr) return work();
  const OnExit restore([was_in_runtime = std::exchange(this_thread->in_runtime, true)] {
    this_thread->in_runtime = was_in_runtime;
  });
  work();
}

void Runtime::on_generator() { state_->memory.races.update_fast_shadow(*this_thread); }

void Runtime::tell_accesses() {
  this_thread->tells_accesses = true;
  state_->memory.races.update_fast_shadow(*this_thread);
}

void Runtime::on_checkpoint() {
  Execution& run = state_->memory.run;
  if (!run.rules.work_takes_time || this_thread == nullptr || is_looking_for_stuck_threads())
    return;
  // Time stays exact for steps on heddle's own primitives, which are taken outside the runtime.
  const bool is_plain = runs_whole_program() || (this_thread->in_runtime && !run.task().finished());
  const bool was_in_runtime = std::exchange(this_thread->in_runtime, true);
  if (is_plain) state_->work_clock.charge(threads());
  give_up_on_overdue_cancellation(run, threads());
  this_thread->in_runtime = was_in_runtime;
}

// A handler may interrupt any call, much as a stall does.
void Runtime::before_step() {
  Thread& self = *this_thread;
  if (!self.has_signal || self.in_system_call || self.wait_was_cut ||
      self.task.scheduling.wait_queue != nullptr)
    return;
  const int error = errno;
  const void* call = self.call;
  const Wait wait = std::exchange(self.wait, {});
  const bool was_in_runtime = std::exchange(self.in_runtime, false);
  run_signal_handlers(self);
  self.in_runtime = was_in_runtime;
  self.wait = wait;
  self.call = call;
  errno = error;
}

void Runtime::on_fatal_signal() {
  if (this_thread != nullptr) this_thread->in_runtime = true;
  note_unseen_change();
  region_.trap.turn(false);
}

void Runtime::fail_if_stuck() { look_for_stuck_threads(*this_thread); }

Thread* Runtime::find_thread(pthread_t id) const {
  for (Thread* thread : state_->thread_by_block) {
    if (thread != nullptr && reinterpret_cast<pthread_t>(thread->block.base) == id) return thread;
  }
  return nullptr;
}

void Runtime::retire(Thread& thread) {
  state_->memory.order.retire_task(thread);
  state_->thread_by_block[thread.block.index] = nullptr;
  region_.blocks.give_back(thread.block);
}

VirtualMachine& Runtime::add_machine(const MachineSettings& settings) {
  const Call call;
  return *state_->machines.emplace_back(&make_node_machine(settings));
}

void Runtime::bury_threads(const HostState& host) {
  Thread& self = *this_thread;
  for (Thread* thread : state_->thread_by_block) {
    if (thread == nullptr || thread->host != &host || !thread->task.finished()) continue;
    for (const HeldLock& lock : thread->held_locks) {
      if (lock.location->sync == lock.state) lock.abandon(*thread, *lock.location);
    }
    if (!std::exchange(thread->is_ending, true)) state_->memory.order.finish_task(*thread);
    self.acquire(thread->clock);
    retire(*thread);
  }
}

void Runtime::on_wall_clock_shift(const LocalClock& clock, Nanos shift) {
  for (Thread* thread : state_->thread_by_block) {
    if (thread == nullptr || !thread->wait.expiry.on_wall_clock || &clock_of(*thread) != &clock)
      continue;
    move_expiry(*thread,
                clock.time_of(saturating_add(clock.steady(thread->wait.expiry.time), -shift)));
  }
}

std::string Runtime::describe_wait(const TaskState& task) const {
  const Thread& thread = static_cast<Thread&>(state_->memory.order.memory_of(task));
  if (task.scheduling.paused) return "";
  if (task.pending.op == Op::io_wait && task.blocked())
    return thread.host->system->describe_wait(task);
  const std::uint32_t* futex = thread.futex;
  return futex != nullptr && *futex != 0 && *futex < 0x8000'0000 ? ", whose value is no longer 0"
                                                                 : "";
}

// Every std::thread starts in one routine of the library's, and its state's vtable says what it
// runs.
std::uintptr_t Runtime::code_of(void* (*routine)(void*), const void* argument) {
  const auto code = reinterpret_cast<std::uintptr_t>(routine);
  if (argument == nullptr ||
      (code != std_thread_routine_ && (is_instrumented(code) || is_prebuilt(code))))
    return code;
  std_thread_routine_ = code;
  return *static_cast<const std::uintptr_t*>(argument);
}

}  // namespace heddle::detail::plain
