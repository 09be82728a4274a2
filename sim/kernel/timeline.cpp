#include "kernel/timeline.hpp"

#include <algorithm>

namespace heddle::detail {

void Timeline::remove_timer_of(TaskState& task) {
  task.has_timer = false;
  heap_.remove(timer_of_task(task.id));
}

Timeline::EventId Timeline::schedule(Nanos time, Action action) {
  if (time == never) return {};
  if (free_slots_.empty()) {
    free_slots_.push_back(static_cast<std::uint32_t>(events_.size()));
    events_.emplace_back();
  }
  const std::uint32_t slot = free_slots_.back();
  free_slots_.pop_back();
  events_[slot] = {++events_scheduled_, std::move(action)};
  heap_.add(timer_of_event(slot), std::max(time, now_));
  return {slot, events_scheduled_};
}

bool Timeline::cancel(EventId event) {
  if (event.serial == 0 || events_[event.slot].serial != event.serial) return false;
  if (std::erase(due_, event.slot) == 0) heap_.remove(timer_of_event(event.slot));
  release(event.slot);
  return true;
}

void Timeline::make_first_event_due() {
  const auto slot = static_cast<std::uint32_t>(heap_.first() / 2);
  heap_.remove(heap_.first());
  const auto serial_of = [this](std::uint32_t each) { return events_[each].serial; };
  due_.insert(std::ranges::upper_bound(due_, serial_of(slot), {}, serial_of), slot);
}

void Timeline::run_due_event(std::size_t index) {
  const std::uint32_t slot = due_[index];
  due_.erase(due_.begin() + static_cast<std::ptrdiff_t>(index));
  release(slot)();
}

Timeline::Action Timeline::release(std::uint32_t slot) {
  free_slots_.push_back(slot);
  return std::exchange(events_[slot], {}).action;
}

}  // namespace heddle::detail
