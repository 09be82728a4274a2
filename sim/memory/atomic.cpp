#include <heddle/atomic.hpp>

#include "kernel/choosing.hpp"
#include "kernel/feature_log.hpp"
#include "kernel/waiting.hpp"
#include "memory/own_atomics.hpp"
#include "memory/value_digest.hpp"

namespace heddle::detail {

[[gnu::flatten]] bool AtomicCore::step(Op op) {
  Execution& run = Execution::current("Atomic");
  run.step(object_, op);
  return run.rules.weak_atomics == WeakAtomics::all || run.features != nullptr;
}

void AtomicCore::begin(AtomicAccess& access) {
  const Execution& run = *current_run;
  if (run.rules.weak_atomics == WeakAtomics::all) run.own_atomics->begin(object_, access);
  if (run.features != nullptr && access.is_number) access.found = digest_of_value(access, false);
}

void AtomicCore::end(const AtomicAccess& access, bool wrote) {
  const Execution& run = *current_run;
  if (run.features != nullptr && access.is_number && !run.watches.active())
    run.features->add_values(object_, access.found, digest_of_value(access, false));
  if (run.rules.weak_atomics == WeakAtomics::all) run.own_atomics->end(wrote);
}

void AtomicCore::unchanged() { current_run->mark_idle(); }

bool AtomicCore::fails_spuriously() {
  if (!choose_spurious(*current_run)) return false;
  if (current_run->recording()) describe("failed spuriously,");
  return true;
}

void AtomicCore::describe(std::string_view text) { current_run->journal->describe_step(text); }

void AtomicCore::sleep() { wait_in(*current_run, sleepers_, object_, Op::changed, never); }

void AtomicCore::wake(std::uint32_t most) {
  step(Op::notify);
  Execution& run = *current_run;
  for (std::uint32_t woken = 0; woken < most && !sleepers_.empty(); ++woken)
    notify(run, most < all ? *take_any_waiter(run, sleepers_) : *take_last_waiter(run, sleepers_));
}

}  // namespace heddle::detail

void heddle::fence(std::memory_order order) {
  if (detail::OwnAtomics* atomics = detail::Execution::current("fence").own_atomics)
    atomics->fence(order);
}
