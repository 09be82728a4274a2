#include "plain/sync/futex.hpp"

#include <cerrno>
#include <climits>
#include <ranges>

#include "kernel/choosing.hpp"
#include "kernel/waiting.hpp"
#include "memory/modules.hpp"
#include "plain/sync/use.hpp"
#include "plain/waits.hpp"

namespace heddle::detail::plain {
namespace {

struct FutexState : SyncState {
  TaskList waiters{};
};

/// Its steps are those of the atomic at the same address.
Location& location_of_futex(Thread& self, const std::uint32_t* word) {
  return self.memory.races.location_at(word, "atomic");
}

TaskList& waiters_of_futex(Thread& self, const std::uint32_t* word) {
  return state_at<FutexState>(self, location_of_futex(self, word)).waiters;
}

/// Linux reads the word after a fence of its own, so it can miss a store whose thread has had none.
/// For a prebuilt caller, that thread's fence may be in the same library, and unseen.
std::uint32_t read_futex_word(Thread& self, Location& location, const std::uint32_t* word,
                              std::uintptr_t caller) {
  WeakMemory& weak = self.memory.weak;
  weak.flush(self);
  if (weak.history_of(location.past) == nullptr || !is_instrumented(caller) ||
      location.size != sizeof *word || location.value != *word) {
    location.past.drop_history();
    return *word;
  }
  weak.drop_unbuffered(*location.past.history);
  const AtomicAccess access{const_cast<std::uint32_t*>(word), sizeof *word, Op::load,
                            std::memory_order_relaxed};
  PlacedAccess placed(weak, self, {location.core.object(), location.past, location.released},
                      access, true);
  const std::uint32_t value = *word;
  placed.commit(false);
  return value;
}

/// Takes up to `most` waiters that have one of `bits` from the queue, and passes each to `visit`.
/// The search chooses which, unless all are wanted.
template <class Visit>
int take_futex_waiters(Thread& self, const std::uint32_t* word, std::uint32_t bits, int most,
                       Visit visit) {
  Execution& run = self.run;
  run.touch(location_of_futex(self, word).core.object(), true);
  const TaskList& queue = waiters_of_futex(self, word);
  const auto matches = [&](const TaskState* task) {
    return (self.thread_of(*task).futex_bits & bits) != 0;
  };
  int taken = 0;
  for (; taken < most && !queue.empty(); ++taken) {
    auto candidates = run.scheduler.waiters(queue) | std::views::filter(matches);
    const auto count = static_cast<std::uint64_t>(std::ranges::distance(candidates));
    if (count == 0) break;
    const std::uint64_t index = most < INT_MAX ? choose_among(run, count) : count - 1;
    TaskState& waiter = **std::ranges::next(candidates.begin(), static_cast<std::ptrdiff_t>(index));
    run.scheduler.dequeue(waiter);
    visit(waiter);
  }
  return taken;
}

}  // namespace

int futex_wait(Thread& self, const std::uint32_t* word, std::uint32_t expected, std::uint32_t bits,
               Expiry expiry, std::uintptr_t caller) {
  if (!expiry.is_valid || bits == 0) return EINVAL;
  const Waiting waiting(self, expiry, Op::changed, false);
  Location& location = location_of_futex(self, word);
  AtomicCore& atomic = location.core;
  atomic.step(Op::watch);
  if (read_futex_word(self, location, word, caller) != expected) return EAGAIN;
  self.futex = word;
  self.futex_bits = bits;
  const Wake wake = wait_in(self.run, waiters_of_futex(self, word), atomic.object(), Op::changed,
                            waiting.deadline);
  self.futex = nullptr;
  return wake == Wake::opened ? 0 : ETIMEDOUT;
}

void begin_futex_wake(Thread& self, const std::uint32_t* word) {
  location_of_futex(self, word).core.step(Op::notify);
  self.memory.weak.flush(self);
}

int futex_wake(Thread& self, const std::uint32_t* word, std::uint32_t bits, int most) {
  return take_futex_waiters(self, word, bits, most,
                            [&](TaskState& waiter) { notify(self.run, waiter); });
}

int futex_requeue(Thread& self, const std::uint32_t* from, const std::uint32_t* to, int most) {
  Execution& run = self.run;
  std::vector<TaskState*> moved;
  take_futex_waiters(self, from, any_futex_bit, most,
                     [&](TaskState& waiter) { moved.push_back(&waiter); });
  Object& target = location_of_futex(self, to).core.object();
  run.touch(target, true);
  run.touch_everything();
  for (TaskState* waiter : moved) {
    run.scheduler.enqueue(waiters_of_futex(self, to), *waiter);
    self.thread_of(*waiter).futex = to;
    --std::exchange(waiter->pending.object, &target)->pending;
    ++target.pending;
    waiter->pending.object_id = target.id;
  }
  return static_cast<int>(moved.size());
}

}  // namespace heddle::detail::plain
