#include <fmt/format.h>

#include <heddle/link.hpp>

#include "faults/injector.hpp"
#include "faults/node_state.hpp"
#include "kernel/diagnosis.hpp"
#include "kernel/waiting.hpp"

namespace heddle::detail {

bool LinkCore::begin_send() {
  Execution& run = Execution::current("Link");
  unless_cancelled(run.step(object_, Op::put));
  return !closed_ && !is_unwinding_after_crash(run.task());
}

void LinkCore::describe_send(const std::string& sender, const std::string& way,
                             const Message& message, Show show) {
  Execution& run = *current_run;
  const std::string contents = shown(show, message.get());
  JournalEntry& entry = run.journal->current_step();
  entry.text = fmt::format("send {}{}{}", way, contents.empty() ? "" : ": ", contents);
  entry.role = EventRole::send;
  entry.message = run.steps();
  faults_of(run).describe_message(
      fmt::format("{}'s message {}{}", sender, way, contents.empty() ? "" : " (" + contents + ')'));
}

void LinkCore::describe_receipt(const Letter& letter) const {
  Execution& run = *current_run;
  const std::vector<JournalEntry>& entries = run.journal->written().entries;
  const auto send = std::ranges::lower_bound(entries, letter.step, {}, &JournalEntry::step);
  // A link may have been sent to in an earlier run.
  if (send == entries.end() || send->role != EventRole::send) return;
  const std::string& sender = std::string_view(object_.kind) == "link"
                                  ? run.tasks[send->task].name
                                  : faults_of(run).cluster()[letter.sender].name;
  const std::size_t contents = send->text.find(": ");
  JournalEntry& entry = run.journal->current_step();
  entry.text = fmt::format("receive from {}{}", sender,
                           contents != std::string::npos ? send->text.substr(contents) : "");
  entry.role = EventRole::receive;
  entry.message = letter.step;
}

void LinkCore::deliver(const Message& message, Nanos arrival, std::uint32_t sender) {
  in_flight_.emplace(arrival, Letter{message, sender, current_run->steps()});
  notify_all(*current_run, receivers_);
}

void LinkCore::take_out(const std::function<bool(Nanos, std::uint32_t)>& is_lost,
                        std::vector<Message>& lost) {
  for (auto next = in_flight_.begin(); next != in_flight_.end();) {
    const auto letter = next++;
    if (is_lost(letter->first, letter->second.sender))
      lost.push_back(std::move(in_flight_.extract(letter).mapped().message));
  }
}

std::optional<Clock::duration> LinkCore::send(const Message& message, Show show) {
  constexpr Nanos usual_delay = 1'000'000'000;
  const bool is_open = begin_send();
  FaultInjector& faults = faults_of(*current_run);
  const auto strikes = [&](std::string_view name) {
    const Fault* rule = faults.rule_for(name);
    if (rule == nullptr || faults.offer(name, *rule, 1) == 0) return false;
    faults.note_strike_on_message(name);
    return true;
  };
  if (current_run->recording())
    describe_send(current_run->task().name, "on " + name_of(object_), message, show);
  if (!is_open || strikes("drop")) return std::nullopt;
  Clock::duration first = Clock::duration::max();
  for (int copies = strikes("duplicate") ? 2 : 1; copies > 0; --copies) {
    const Clock::duration delay(faults.offer_length("delay", usual_delay));
    faults.note_delay(delay.count());
    if (delay.count() != 0) faults.note_strike_on_message("delay", delay.count());
    deliver(message, saturating_add(current_run->now(), delay.count()));
    first = std::min(first, delay);
  }
  return first;
}

LinkCore::Message LinkCore::take(Nanos now) {
  constexpr std::uint64_t farthest_jump = 8;
  Execution& run = *current_run;
  auto next = in_flight_.begin();
  if (const Fault* rule = faults_of(run).rule_for("reorder")) {
    std::uint64_t others = 0;
    for (auto other = std::next(next);
         other != in_flight_.end() && other->first <= now && others < farthest_jump; ++other)
      ++others;
    const std::uint64_t jump = others != 0 ? faults_of(run).offer("reorder", *rule, others) : 0;
    std::advance(next, jump);
    if (jump != 0 && run.recording()) {
      run.journal
          ->note_fault(fmt::format("reorder: the message of step {} overtakes {} on {}",
                                   next->second.step, jump, name_of(object_)))
          .message = next->second.step;
    }
  }
  if (run.recording()) describe_receipt(next->second);
  return std::move(in_flight_.extract(next).mapped().message);
}

LinkCore::Message LinkCore::receive(Nanos deadline) {
  Execution& run = Execution::current("Link");
  unless_cancelled(run.step(object_, Op::get));
  while (true) {
    const Nanos due = in_flight_.empty() ? never : in_flight_.begin()->first;
    if (due <= run.now()) return take(run.now());
    if (deadline <= run.now() || (closed_ && in_flight_.empty())) {
      run.mark_idle();
      if (run.recording()) {
        const bool has_waited = run.task().pending.op == Op::wake && deadline <= run.now();
        run.journal->current_step().text =
            (has_waited ? "time out, with no message on " : "find no message on ") +
            name_of(object_);
      }
      return nullptr;
    }
    if (run.recording()) {
      JournalEntry& entry = run.journal->current_step();
      entry.text = "wait for a message on " + name_of(object_);
      entry.role = EventRole::detail;
    }
    unless_cancelled(wait_in(run, receivers_, object_, Op::wake, std::min(due, deadline)));
    run.touch(object_, true);
    run.scheduler.set_effect(Effect::progress);
  }
}

void LinkCore::close() {
  Execution& run = Execution::current("Link");
  run.step(object_, Op::close);
  closed_ = true;
  notify_all(run, receivers_);
}

}  // namespace heddle::detail
