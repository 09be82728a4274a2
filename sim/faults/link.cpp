#include <heddle/fault.hpp>
#include <heddle/link.hpp>

#include "faults/injector.hpp"
#include "faults/node_state.hpp"
#include "kernel/waiting.hpp"

namespace heddle::detail {

std::optional<Clock::duration> LinkCore::send(const Message& message) {
  Execution& run = Execution::current("Link");
  unless_cancelled(run.step(object_, Op::put));
  if (closed_ || is_unwinding_after_crash(run.task()) || fault("drop")) return std::nullopt;
  Clock::duration first = Clock::duration::max();
  for (int copies = fault("duplicate") ? 2 : 1; copies > 0; --copies) {
    const Clock::duration delay = fault_duration("delay", std::chrono::seconds(1));
    in_flight_.emplace(saturating_add(run.now(), delay.count()), message);
    first = std::min(first, delay);
  }
  notify_all(run, receivers_);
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
  return std::move(in_flight_.extract(next).mapped());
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
