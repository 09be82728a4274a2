#include "plain/work_clock.hpp"

#include <algorithm>

#include "plain/thread.hpp"

namespace heddle::detail::plain {
namespace {

/// About what a step takes on a real machine.
constexpr Nanos real_step = 50;
/// So many steps of others let time pass towards the end of a stall.
constexpr std::uint64_t steps_for_stall = 2'000;
/// So many end it, whatever else is due first.
constexpr std::uint64_t most_steps_for_stall = 50'000;
/// Keeps the time of a very long run within range.
constexpr Nanos most_per_checkpoint = 60'000'000'000;

bool has_timed_wait(const Thread* thread) {
  return thread != nullptr && thread->task.has_timer && !thread->task.runnable();
}

bool is_at_work(const Thread* thread) {
  return thread != nullptr && !thread->task.finished() && !thread->task.blocked();
}

}  // namespace

/// How much time so many steps take: none up to a point, then as on a real machine, and from the
/// knee on twice as much with every further tenth of the knee.
class WorkClock::Pace {
 public:
  explicit Pace(std::uint64_t knee) : knee_(std::max<std::uint64_t>(knee, 1000)) {}

  [[nodiscard]] Nanos time_for(std::uint64_t steps) const {
    const std::uint64_t exact = std::min<std::uint64_t>(knee_ / 4, 1'000'000);
    if (steps <= exact) return 0;
    const Nanos real = static_cast<Nanos>(std::min(steps, knee_) - exact) * real_step;
    if (steps <= knee_) return real;
    const std::uint64_t period = knee_ / 10;
    const std::uint64_t doublings = (steps - knee_) / period;
    if (doublings >= 62 || real > never >> (doublings + 1)) return never;
    const Nanos doubled = real << doublings;
    return doubled +
           doubled / static_cast<Nanos>(period) * static_cast<Nanos>((steps - knee_) % period);
  }

 private:
  std::uint64_t knee_;
};

WorkClock::Pace WorkClock::pace_for(Op wait) const {
  const std::uint64_t knee = run_.rules.extra_steps.patient ? 25'000'000
                             : wait == Op::sleep            ? 40'000
                                                            : 150'000;
  return Pace(std::min(knee, run_.rules.max_steps / 4));
}

void WorkClock::look_at(Thread& thread) const {
  WorkRecord& record = thread.work;
  // A stall does not count among a task's steps.
  const std::uint64_t own_steps =
      2 * thread.task.steps + (thread.task.pending.op == Op::stall ? 1 : 0);
  const bool was_blocked = std::exchange(record.is_blocked, thread.task.blocked());
  if (std::exchange(record.own_steps, own_steps) == own_steps && was_blocked == record.is_blocked)
    return;
  record.still_since = work_;
  if (!has_timed_wait(&thread) || thread.task.pending.op == Op::stall) return;
  const Nanos length = thread.task.pending.deadline - run_.now();
  if (length / 2 > std::exchange(record.wait_length, length)) record.repeats = 0;
}

bool WorkClock::has_waited_enough(const Thread& thread) const {
  const WorkRecord& record = thread.work;
  const std::uint64_t steps = work_ - std::max(record.still_since, stretch_began_);
  // A thread that waits in a loop has all its rounds to go through, so each gets fewer steps.
  return pace_for(thread.task.pending.op)
             .time_for((steps + steps_per_checkpoint) * (record.repeats + 1)) >= record.wait_length;
}

/// A strategy may hold a thread back for long, and that must not make it late.
bool WorkClock::is_starved(const Thread& thread) const {
  const std::uint64_t fair_wait =
      2 * steps_per_checkpoint + 32 * std::uint64_t{run_.tasks.unfinished_count()};
  return work_ - thread.work.still_since > fair_wait;
}

Nanos WorkClock::look_at_waiters(std::span<Thread* const> threads) {
  const Nanos next = run_.timeline.next_deadline();
  const std::uint64_t stretch = work_ - stretch_began_;
  const Pace pace = pace_for(Op::sleep);
  bool reaches_next = next != never && pace.time_for(stretch) != 0;
  bool stall_is_over = false;
  for (Thread* thread : threads) {
    if (!has_timed_wait(thread)) continue;
    if (const std::uint64_t waited = work_ - thread->work.still_since;
        thread->task.pending.op == Op::stall) {
      stall_is_over |= waited >= steps_for_stall;
      if (waited >= most_steps_for_stall) run_.scheduler.interrupt(thread->task);
    } else if (thread->task.pending.deadline == next) {
      reaches_next = reaches_next && has_waited_enough(*thread);
    }
  }
  if (stall_is_over) return next;
  Nanos time = reaches_next ? next : run_.now();
  // One that watches the clock may be waiting for any time at all.
  if (clock_was_read_) {
    const Nanos total = pace.time_for(stretch);
    const Nanos earned =
        total == never ? never : total - pace.time_for(stretch - steps_per_checkpoint);
    const Nanos gradual = saturating_add(run_.now(), std::min(earned, most_per_checkpoint));
    time = std::max(time, std::min(gradual, next - 1));
  }
  run_.outcome.hurried |= time > run_.now();
  return time;
}

void WorkClock::pass_time(Nanos time, std::span<Thread* const> threads) {
  const Nanos length = time - run_.now();
  run_.idle.busy_time += length;
  for (Thread* thread : threads) {
    if (is_at_work(thread)) thread->task.busy_time += length;
    if (has_timed_wait(thread) && thread->task.pending.deadline == time) ++thread->work.repeats;
  }
  run_.touch_everything();
  advance_time(run_, time);
}

void WorkClock::charge(std::span<Thread* const> threads) {
  if (run_.now() != left_at_) stretch_began_ = work_;
  work_ += steps_per_checkpoint;
  for (Thread* thread : threads) {
    if (thread != nullptr) look_at(*thread);
  }
  if (const Nanos time = look_at_waiters(threads); time > run_.now()) {
    // Nor may those be starved whom this wakes.
    run_.schedule_fairly();
    const auto holds_time = [&](const Thread* thread) {
      return is_at_work(thread) && is_starved(*thread);
    };
    if (std::ranges::none_of(threads, holds_time)) pass_time(time, threads);
  }
  clock_was_read_ = false;
  left_at_ = run_.now();
}

}  // namespace heddle::detail::plain
