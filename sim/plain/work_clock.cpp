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
/// A thread that reads the clock at least this often may be waiting for some time to come.
constexpr std::uint64_t longest_reading_gap = 10'000;
/// Time moves by no more than this part of a timeout that the work may yet beat.
constexpr Nanos parts_of_timeout = 8;
/// Keeps the time of a very long run within range.
constexpr Nanos most_per_checkpoint = 60'000'000'000;

bool has_timed_wait(const Thread* thread) {
  return thread != nullptr && thread->task.has_timer && !thread->task.runnable();
}

bool is_stalled(const Thread* thread) {
  return has_timed_wait(thread) && thread->task.pending.op == Op::stall;
}

bool is_at_work(const Thread* thread) {
  return thread != nullptr && !thread->task.finished() && !thread->task.blocked();
}

}  // namespace

/// How much time so many steps take: none up to a point, then as on a real machine, and from the
/// knee on twice as much with every further tenth of the knee.
class WorkClock::Pace {
 public:
  Pace(std::uint64_t exact, std::uint64_t knee)
      : knee_(std::max<std::uint64_t>(knee, 1000)), exact_(std::min(exact, knee_ * 3 / 4)) {}

  [[nodiscard]] Nanos time_for(std::uint64_t steps) const {
    if (steps <= exact_) return 0;
    const Nanos real = static_cast<Nanos>(std::min(steps, knee_) - exact_) * real_step;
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
  std::uint64_t exact_;
};

WorkClock::Pace WorkClock::pace_for(Op wait) const {
  const std::uint64_t latest_knee = run_.rules.max_steps / 4;
  if (run_.rules.extra_steps.patient)
    return {1'000'000, std::min<std::uint64_t>(25'000'000, latest_knee)};
  return {10'000, std::min<std::uint64_t>(wait == Op::sleep ? 16'000 : 100'000, latest_knee)};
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
  if (!has_timed_wait(&thread) || is_stalled(&thread)) return;
  const Nanos length = thread.task.pending.deadline - run_.now();
  const Nanos earlier = std::exchange(record.wait_length, length);
  if (length / 2 > earlier || earlier / 2 > length) record.repeats = 0;
}

void WorkClock::note_clock_reading(Thread& reader) const {
  WorkRecord& record = reader.work;
  if (!record.read_clock_at || work_ - *record.read_clock_at > longest_reading_gap)
    record.reads_clock_since = work_;
  record.read_clock_at = work_;
  record.own_steps_at_reading = reader.task.steps;
}

Nanos WorkClock::earned_by(const Thread& waiter) const {
  const WorkRecord& record = waiter.work;
  const std::uint64_t steps =
      work_ - std::max(record.still_since, stretch_began_) + steps_per_checkpoint;
  // A thread that waits in a loop has all its rounds to go through, so each gets fewer steps.
  return pace_for(waiter.task.pending.op).time_for(steps * (record.repeats + 1));
}

Nanos WorkClock::wanted_by(const Thread& thread) const {
  const WorkRecord& record = thread.work;
  if (has_timed_wait(&thread) && !is_stalled(&thread) && earned_by(thread) >= record.wait_length)
    return thread.task.pending.deadline;
  if (!record.read_clock_at || work_ - *record.read_clock_at > steps_per_checkpoint)
    return run_.now();
  const Pace pace = pace_for(Op::sleep);
  const std::uint64_t steps = work_ - std::max(record.reads_clock_since, stretch_began_);
  const Nanos total = pace.time_for(steps);
  const Nanos more = total == never ? never : total - pace.time_for(steps - steps_per_checkpoint);
  return saturating_add(run_.now(), std::min(more, most_per_checkpoint));
}

Nanos WorkClock::allowed_by(const Thread& thread) const {
  const WorkRecord& record = thread.work;
  const bool waits = has_timed_wait(&thread) && !is_stalled(&thread);
  const Nanos deadline = thread.task.pending.deadline;
  if (waits && earned_by(thread) >= record.wait_length) return never;
  if (waits && thread.task.pending.op == Op::sleep) return deadline - 1;
  if (waits) {
    return deadline - record.wait_length +
           std::max(earned_by(thread), record.wait_length / parts_of_timeout);
  }
  // It may have worked out the deadline of its next wait already.
  if (record.shortest_timeout == never) return never;
  return saturating_add(run_.now(),
                        std::max(record.shortest_timeout / parts_of_timeout, real_step));
}

/// It has just read the clock, as it seldom does, and so may be about to wait until some time.
bool WorkClock::may_be_setting_timeout(const Thread& thread) const {
  constexpr std::uint64_t few_steps = 16;
  const WorkRecord& record = thread.work;
  return record.read_clock_at && thread.task.steps - record.own_steps_at_reading < few_steps &&
         work_ - record.reads_clock_since <= longest_reading_gap;
}

/// A strategy may hold a thread back for long, and that must not make it late.
bool WorkClock::is_starved(const Thread& thread) const {
  const std::uint64_t fair_wait =
      2 * steps_per_checkpoint + 32 * std::uint64_t{run_.tasks.unfinished_count()};
  return work_ - thread.work.still_since > fair_wait;
}

Nanos WorkClock::time_after_work(std::span<Thread* const> threads) {
  constexpr std::uint32_t most_holds = 8;
  if (pace_for(Op::sleep).time_for(work_ - stretch_began_) == 0) return run_.now();
  const Nanos next = run_.timeline.next_deadline();
  Nanos wanted = run_.now();
  Nanos allowed = next;
  bool next_is_event = next != never;
  bool holds = false;
  for (const Thread* thread : threads) {
    if (thread == nullptr || thread->task.finished()) continue;
    wanted = std::max(wanted, wanted_by(*thread));
    allowed = std::min(allowed, allowed_by(*thread));
    next_is_event &= !has_timed_wait(thread) || thread->task.pending.deadline != next;
    holds |= is_at_work(thread) && may_be_setting_timeout(*thread);
  }
  holds_ = holds && holds_ < most_holds ? holds_ + 1 : 0;
  // An event may be the timer that guards the work, so it is paced as a timeout.
  const bool is_event_due =
      next_is_event &&
      (!run_.rules.simulates_io ||
       pace_for(Op::io_wait).time_for(work_ - stretch_began_) >= next - run_.now());
  return holds_ != 0 ? run_.now() : std::min(is_event_due ? next : wanted, allowed);
}

/// A stall stands for a loaded machine, so its time passes whatever the others wait for.
Nanos WorkClock::time_after_stalls(std::span<Thread* const> threads) const {
  Nanos time = run_.now();
  for (Thread* thread : threads) {
    if (!is_stalled(thread)) continue;
    const std::uint64_t waited = work_ - thread->work.still_since;
    if (waited >= steps_for_stall) time = run_.timeline.next_deadline();
    if (waited >= most_steps_for_stall) run_.scheduler.interrupt(thread->task);
  }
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
  const Nanos after_work = time_after_work(threads);
  if (const Nanos time = std::max(after_work, time_after_stalls(threads)); time > run_.now()) {
    // Nor may those be starved whom this wakes.
    run_.schedule_fairly();
    const auto holds_time = [&](const Thread* thread) {
      return is_at_work(thread) && is_starved(*thread);
    };
    if (std::ranges::none_of(threads, holds_time)) {
      run_.outcome.hurried |= after_work > run_.now();
      pass_time(time, threads);
    }
  }
  for (Thread* thread : threads) {
    if (thread != nullptr) thread->work.shortest_timeout = never;
  }
  left_at_ = run_.now();
}

}  // namespace heddle::detail::plain
