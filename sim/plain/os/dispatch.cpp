#include "plain/os/dispatch.hpp"

#include "plain/os/calls.hpp"
#include "plain/os/real_changes.hpp"
#include "plain/runtime.hpp"
#include "plain/sync/threads.hpp"

namespace heddle::detail::plain::os {

namespace {

void restore_mask(Thread& self, std::optional<sigset_t>& mask) {
  if (!mask) return;
  const Call call;
  self.heritage.blocked_signals = *std::exchange(mask, std::nullopt);
  Machine::of(self).signals.on_mask_change(self);
}

template <class Handler>
long carry_out(Entrance entrance, Handler handler) {
  Thread& self = *this_thread;
  for (;;) {
    run_signal_handlers(self);
    long result = 0;
    std::optional<sigset_t> earlier_mask;
    {
      const Call guard;
      self.memory.weak.flush(self);
      Machine& machine = Machine::of(self);
      SystemCall call(self, machine, entrance.name, entrance.caller);
      call.names_simulated_thread = entrance.names_simulated_thread;
      call.is_from_loader = entrance.is_from_loader;
      std::uint32_t& calls_within_library = self.runtime.process().calls_within_library;
      calls_within_library += entrance.is_within_library ? 1 : 0;
      self.in_system_call = true;
      result = handler(call);
      self.in_system_call = false;
      calls_within_library -= entrance.is_within_library ? 1 : 0;
      if (call.has_begun && result != pass_on) call.tell_result(result);
      if (call.has_begun && result >= 0 && !call.only_looked)
        self.run.scheduler.set_effect(Effect::progress);
      earlier_mask = call.earlier_mask;
    }
    const bool was_cut_short = result == interrupted || result == -EINTR;
    if (!was_cut_short) restore_mask(self, earlier_mask);
    if (was_cut_short && self.cancel.is_due()) act_on_cancellation(self);
    const bool restarts = run_signal_handlers(self);
    restore_mask(self, earlier_mask);
    if (result != interrupted) return result;
    if (!restarts) return -EINTR;
  }
}

}  // namespace

long simulate(long number, const Registers& arguments, Entrance entrance) {
  const CallEntry& entry = entry_of_call(number);
  const bool has_disk = this_thread->host->private_disk != 0;
  const NumberedCall general = has_disk ? at_form(number, arguments) : NumberedCall{};
  const CallEntry::Handler on_disk =
      has_disk ? entry_of_call(general.number).disk_handler : nullptr;
  if (on_disk == nullptr && (entry.handler == nullptr || (entry.needs_machine && !has_disk &&
                                                          Machine::find(*this_thread) == nullptr)))
    return pass_on;
  if (entrance.name == nullptr) entrance.name = entry.name;
  return carry_out(entrance, [&](SystemCall& call) {
    const long result = on_disk != nullptr ? on_disk(call, general.arguments) : pass_on;
    return result == pass_on && entry.handler != nullptr ? entry.handler(call, arguments) : result;
  });
}

void on_program_exit(Thread& self) {
  if (self.run.rules.recover) Machine::of(self).disk->power.on_program_exit();
}

long after_real_call(long number, const Registers& arguments, long result) {
  if (result < 0) return result;
  const Call call;
  // It makes every thread pass a fence.
  if (number == SYS_membarrier) this_thread->memory.weak.flush_all();
  note_change_of_real_file(at_form(number, arguments), result);
  Machine* machine = Machine::find(*this_thread);
  if (machine == nullptr) return result;
  DescriptorTable& table = machine->descriptors;
  const int second = arguments[1];
  if (entry_of_call(number).gives_descriptor) return table.adopt_real(result);
  if (number == SYS_fcntl && (second == F_DUPFD || second == F_DUPFD_CLOEXEC))
    return table.adopt_real(result, arguments[2]);
  if (number == SYS_close) table.forget_real(arguments[0]);
  if ((number == SYS_dup2 || number == SYS_dup3) && second != static_cast<int>(arguments[0])) {
    table.forget_real(second);
    if (table.find(second) != nullptr) table.entry(second) = {};
  }
  return result;
}

long await_real_input(const char* name, int descriptor) {
  return carry_out({name}, [&](SystemCall& call) {
    call.begin();
    return calls::await_real(call, descriptor, never);
  });
}

bool is_any_call_within_library() {
  return this_thread->runtime.process().calls_within_library != 0;
}

}  // namespace heddle::detail::plain::os
