#include <heddle/fault.hpp>
#include <heddle/link.hpp>

#include "kernel/kernel.hpp"

namespace heddle::detail {

std::optional<Clock::duration> LinkCore::send(const Message& message) {
  Kernel& kernel = Kernel::current("Link");
  Kernel::passed(kernel.step(object_, Op::put));
  if (closed_ || kernel.task().is_dead() || fault("drop")) return std::nullopt;
  Clock::duration first = Clock::duration::max();
  for (int copies = fault("duplicate") ? 2 : 1; copies > 0; --copies) {
    const Clock::duration delay = fault_duration("delay", std::chrono::seconds(1));
    on_their_way_.emplace(saturating_add(kernel.now(), delay.count()), message);
    first = std::min(first, delay);
  }
  kernel.notify_all(receivers_);
  return first;
}

LinkCore::Message LinkCore::take(Nanos now) {
  constexpr std::uint64_t farthest_jump = 8;
  Kernel& kernel = *running_kernel;
  auto next = on_their_way_.begin();
  if (const Fault* rule = kernel.faults().rule_for("reorder")) {
    std::uint64_t others = 0;
    for (auto other = std::next(next);
         other != on_their_way_.end() && other->first <= now && others < farthest_jump; ++other)
      ++others;
    const std::uint64_t jump = others != 0 ? kernel.faults().offer("reorder", *rule, others) : 0;
    if (jump != 0 && kernel.recording()) kernel.faults().tell("reorder", 0);
    std::advance(next, jump);
  }
  return std::move(on_their_way_.extract(next).mapped());
}

LinkCore::Message LinkCore::receive(Nanos deadline) {
  Kernel& kernel = Kernel::current("Link");
  Kernel::passed(kernel.step(object_, Op::get));
  while (true) {
    const Nanos due = on_their_way_.empty() ? never : on_their_way_.begin()->first;
    if (due <= kernel.now()) return take(kernel.now());
    if (deadline <= kernel.now() || (closed_ && on_their_way_.empty())) {
      kernel.idle();
      return nullptr;
    }
    Kernel::passed(kernel.wait_in(receivers_, object_, Op::wake, std::min(due, deadline)));
    kernel.touch(object_, true);
    kernel.progress();
  }
}

void LinkCore::close() {
  Kernel& kernel = Kernel::current("Link");
  kernel.step(object_, Op::close);
  closed_ = true;
  kernel.notify_all(receivers_);
}

}  // namespace heddle::detail
