#include <heddle/fault.hpp>
#include <heddle/link.hpp>

#include "faults/injector.hpp"
#include "faults/node_state.hpp"
#include "kernel/waiting.hpp"

namespace heddle::detail {

bool LinkCore::begin_send() {
  Execution& run = Execution::current("Link");
  unless_cancelled(run.step(object_, Op::put));
  return !closed_ && !is_unwinding_after_crash(run.task());
}

void LinkCore::deliver(const Message& message, Nanos arrival, std::uint32_t sender) {
  in_flight_.emplace(arrival, Letter{message, sender});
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

std::optional<Clock::duration> LinkCore::send(const Message& message) {
  if (!begin_send() || fault("drop")) return std::nullopt;
  Clock::duration first = Clock::duration::max();
  for (int copies = fault("duplicate") ? 2 : 1; copies > 0; --copies) {
    const Clock::duration delay = fault_duration("delay", std::chrono::seconds(1));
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
    if (jump != 0) faults_of(run).note_strike("reorder");
    std::advance(next, jump);
  }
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
      return nullptr;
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
