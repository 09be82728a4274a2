#include "plain/os/system_call.hpp"

#include <fmt/format.h>

#include <cstring>

#include "faults/injector.hpp"
#include "plain/os/machine.hpp"
#include "plain/waits.hpp"

namespace heddle::detail::plain::os {

std::string Waiter::describe() const {
  constexpr std::size_t most_named = 6;
  std::string text;
  std::size_t named = 0;
  for (const Watch& watch : watches_) {
    // What `sigwait` watches has no descriptor.
    if (watch.file.descriptor < 0) continue;
    if (named++ == most_named)
      return text + fmt::format("; or {} more", watches_.size() - most_named);
    const bool reads = (watch.wanted & readable) != 0;
    const bool writes = (watch.wanted & writable) != 0;
    text += fmt::format("{}{} {}", text.empty() ? "" : "; or ",
                        watch.wanted == lock_released ? "a lock on"
                        : reads == writes             ? "an event on"
                        : reads                       ? "input on"
                                                      : "room in",
                        watch.file.describe());
  }
  return text.empty() ? "a signal" : text;
}

void SystemCall::begin() {
  has_begun = true;
  run.step(machine.object, Op::io);
  run.mark_idle();
  if (!run.recording()) return;
  subject_ = name;
  run.journal->rename_step(subject_);
}

void SystemCall::concerns(File& file) {
  file.last_user = &self.task;
  if (!run.recording()) return;
  subject_ = fmt::format("{} {}", name, file.label());
  run.journal->rename_step(subject_);
}

void SystemCall::concerns(const char* path) {
  if (!run.recording() || !is_reporting()) return;
  (subject_ += ' ') += path;
  run.journal->rename_step(subject_);
}

void SystemCall::add_to_story(const std::string& text) {
  is_told_ = true;
  if (std::exchange(may_follow_fault_, false) && run.journal->ends_in_fault())
    run.journal->note(subject_);
  run.journal->describe_step(text);
}

void SystemCall::tell_bytes(const Buffers& buffers) {
  if (buffers.done() == 0) return;
  tell([&] {
    // The bytes may be addresses, which need not repeat.
    return fmt::format("-> {} byte{} {}", buffers.done(), buffers.done() == 1 ? "" : "s",
                       is_reporting() ? buffers.excerpt() : "");
  });
}

void SystemCall::tell_result(long result) {
  if (result < 0) {
    const auto error = static_cast<int>(result == interrupted ? EINTR : -result);
    tell([&] { return fmt::format("-> {}", strerrorname_np(error)); });
  } else if (result > 0 && !is_told_) {
    tell([&] { return is_reporting() ? fmt::format("-> {}", result) : ""; });
  }
  if (!run.recording()) return;
  for (const std::uint64_t step : further_receipts_) {
    JournalEntry& entry = run.journal->note(fmt::format("with what was sent in step {}", step));
    entry.role = EventRole::receive;
    entry.message = step;
  }
}

void SystemCall::tell_fault(std::string_view text, Nanos length) {
  faults_of(run).note_strike(text, length);
  if (run.recording()) run.journal->written().entries.back().text += ", for " + subject_;
  may_follow_fault_ = true;
}

std::uint64_t SystemCall::mark_send() {
  if (!run.reporting()) return 0;
  JournalEntry& entry = run.journal->current_step();
  entry.role = EventRole::send;
  return entry.message = run.steps();
}

void SystemCall::mark_receipt(std::uint64_t sent_in) {
  if (!run.reporting() || sent_in == 0) return;
  JournalEntry& step = run.journal->current_step();
  if (step.role == EventRole::none) {
    step.role = EventRole::receive;
    step.message = sent_in;
  } else if (step.message != sent_in) {
    further_receipts_.push_back(sent_in);
  }
}

long SystemCall::wait(Waiter& waiter, Nanos deadline) {
  if (self.has_signal || self.cancel.is_due()) return interrupted;
  if (deadline <= run.now()) return -ETIMEDOUT;
  if (machine.faults.interrupts(*this)) return -EINTR;
  // Nothing says when a real file becomes ready, so it gets a look whenever all threads are idle.
  Nanos limit = deadline;
  if (waiter.watches_real_file) {
    if (waiter.has_seen_all_idle && run.now() > faults_of(run).delays_end())
      refuse("to wait for a descriptor that was opened outside the simulation");
    limit = std::min(deadline, std::max(run.now(), faults_of(run).delays_end()) + 1);
  }
  tell([] { return "-> waits"; });
  is_told_ = false;

  run.scheduler.set_gate(waiter.gate, false);
  machine.waits[self.task.id] = {name, &waiter};
  const Waiting waiting(self, {limit}, Op::io_wait, true);
  const Wake wake = run.step(machine.object, Op::io_wait, waiter.gate, waiting.deadline);
  self.wait_was_cut = false;
  run.mark_idle();
  if (run.recording()) run.journal->rename_step(subject_);
  may_follow_fault_ = false;
  waiter.has_seen_all_idle = wake != Wake::opened && run.now() >= limit;
  return 0;
}

void SystemCall::refuse(std::string_view what) const {
  give_up(self, fmt::format("{} {}", name, what));
}

}  // namespace heddle::detail::plain::os
