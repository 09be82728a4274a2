// What the kernel does for a supervisor or a debugger.
#include "kernel/lifeline.hpp"

#include <algorithm>
#include <csignal>

#include "kernel/kernel.hpp"

namespace heddle::detail {

constinit Lifeline* lifeline = nullptr;
constinit std::uint64_t break_at_step = 0;

namespace {

std::span<Lifeline::Death> known_deaths() {
  if (lifeline == nullptr) return {};
  return std::span(lifeline->deaths).first(lifeline->death_count);
}

}  // namespace

bool is_foretold(const Outcome& failure) {
  return std::ranges::any_of(known_deaths(), [&](const Lifeline::Death& death) {
    return failure.message == death.message.data();
  });
}

bool death_lies_ahead() { return !std::ranges::all_of(known_deaths(), &Lifeline::Death::averted); }

void Kernel::beat() {
  // Only this process writes it, so it needs no locked instruction.
  lifeline_->heartbeat.store(lifeline_->heartbeat.load(std::memory_order_relaxed) + 1,
                             std::memory_order_relaxed);
}

[[gnu::noinline]] void Kernel::after_choice() {
  if (ending_) return;
  if (outcome_.steps == break_at_step && journal_ != nullptr && journal_->traced() &&
      outcome_.choices.back().kind == ChoiceKind::step)
    std::raise(SIGTRAP);
  if (lifeline_ == nullptr || !lifeline_->precise) return;
  beat();
  ChoiceDigest& so_far = lifeline_->so_far;
  if (so_far.count < outcome_.forgotten.count) so_far = outcome_.forgotten;
  so_far.add(std::span(outcome_.choices).subspan(so_far.count - outcome_.forgotten.count));
  for (Lifeline::Death& death : known_deaths()) {
    if (death.after != so_far) continue;
    death.averted = true;
    crash(death.property.data(), death.message.data());
  }
}

}  // namespace heddle::detail
