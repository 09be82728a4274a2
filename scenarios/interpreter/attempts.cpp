#include "interpreter/attempts.hpp"

#include <heddle/require.hpp>

#include "faults/injector.hpp"
#include "kernel/cancellation.hpp"
#include "kernel/diagnosis.hpp"

namespace heddle::detail {

void Attempts::take_all(ActorState& actor, const NextStep& next, Pauses pauses) {
  FaultInjector& faults = faults_of(run_);
  TaskState& self = run_.task();
  for (bool more = true; more;) {
    cancellation_point();
    Caller& caller = callers_.emplace_back();
    caller.next = next;
    caller.pauses = pauses;
    caller.task = spawn(*actor.scope.actor + "'s calls", [this, &caller] { work(caller); });
    TaskState& task = *state_of(caller.task);
    task.site = self.site;
    task.in_interpreter = true;
    actor.caller = &task;
    active_.push_back(&caller);

    // The fault `cancel` strikes the calls, and not the actor's wait for them.
    const bool hands_over = faults.is_cancellable(self) && self.shields == 0;
    faults.set_cancellable(task, hands_over);
    faults.aim_at_waking(task);
    if (hands_over) faults.set_cancellable(self, false);
    if (run_.step(caller.object, Op::await, caller.released) == Wake::cancelled) {
      caller.cancelled = true;
      request_cancellation(run_, task);
      run_.step(caller.object, Op::await, caller.released);
    }
    if (run_.recording()) {
      run_.journal->rename_step(caller.abandoned ? "abandoned a call that cannot be cancelled"
                                                 : "its calls have ended");
    }
    if (hands_over) faults.set_cancellable(self, faults.is_cancellable(task));
    faults.set_cancellable(task, false);
    actor.caller = nullptr;
    if (caller.cancelled) throw Cancelled{};
    more = caller.abandoned;
    if (more) continue;
    const Shield shield;
    caller.task.join();
  }
}

void Attempts::work(Caller& caller) {
  for (bool more = true; more && !caller.cancelled;) {
    caller.step_began = run_.steps();
    try {
      cancellation_point();
      more = caller.next();
    } catch (const Cancelled&) {
      caller.cancelled |= !caller.giving_up;
    }
    run_.task().in_interpreter = true;
    if (caller.abandoned) return;
    if (!std::exchange(caller.giving_up, false)) continue;
    note("gave up waiting");
    run_.task().cancellation = Cancellation::none;
  }
  std::erase(active_, &caller);
  run_.step(caller.object, Op::set);
  if (run_.recording()) run_.journal->rename_step("has no more calls");
  run_.scheduler.set_gate(caller.released, true);
}

// A clock in the background means that something else can always happen. A wait then ends when it
// has taken its share of the steps that are left. Half of the limit is kept for the run's end.
bool Attempts::is_hopeless(const Caller& caller, bool actor_will_wake) const {
  constexpr std::uint64_t generous_share = 16;
  constexpr std::uint64_t small_share = 200;
  const bool is_pause = state_of(caller.task)->in_interpreter;
  if (is_pause && caller.pauses == Pauses::kept) return false;
  if (run_.timeline.empty()) return true;
  const std::uint64_t allowed = run_.rules.max_steps / 2;
  const std::uint64_t left = allowed - std::min(allowed, caller.step_began);
  return run_.steps() - caller.step_began >
         left / (is_pause || actor_will_wake ? generous_share : small_share);
}

bool Attempts::give_up_one(bool actor_will_wake) {
  // One that can be cancelled goes first, since it may hold a lock that the others wait for.
  const auto rank = [](const Caller* caller) {
    return std::pair(!state_of(caller->task)->pending.cancellable, caller->step_began);
  };
  Caller* chosen = nullptr;
  for (Caller* caller : active_) {
    if (state_of(caller->task)->blocked() && is_hopeless(*caller, actor_will_wake) &&
        (chosen == nullptr || rank(caller) < rank(chosen)))
      chosen = caller;
  }
  if (chosen == nullptr) return false;
  TaskState& task = *state_of(chosen->task);
  if (task.pending.cancellable) {
    chosen->giving_up = true;
    request_cancellation(run_, task);
    return true;
  }
  if (has_lock_cycle(run_)) return false;
  chosen->abandoned = task.detached = true;
  std::erase(active_, chosen);
  run_.scheduler.set_gate(chosen->released, true);
  return true;
}

bool Attempts::has_abandoned_call() const {
  return std::ranges::any_of(callers_, [](const Caller& caller) {
    return caller.abandoned && !state_of(caller.task)->finished();
  });
}

}  // namespace heddle::detail
