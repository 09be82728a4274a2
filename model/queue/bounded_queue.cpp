#include "queue/bounded_queue.hpp"

#include <algorithm>
#include <heddle/task.hpp>
#include <stdexcept>

namespace heddle::model {

void BoundedQueue::put(Item item, Deadline deadline) {
  Lock lock(mutex_);
  cancellation_point();
  await_room(lock, deadline);
  add(std::move(item));
}

Item BoundedQueue::get(Deadline deadline) {
  Lock lock(mutex_);
  cancellation_point();
  await_item(lock, deadline);
  return take();
}

void BoundedQueue::try_put(Item item) {
  const Lock lock(mutex_);
  if (!closed_ && full()) throw std::runtime_error("the queue is full");
  add(std::move(item));
}

Item BoundedQueue::try_get() {
  const Lock lock(mutex_);
  if (!closed_ && items_.empty()) throw std::runtime_error("the queue is empty");
  return take();
}

void BoundedQueue::ack() {
  const Lock lock(mutex_);
  if (unfinished_ == 0) throw std::runtime_error("ack called too many times");
  if (--unfinished_ != 0) return;
  while (wake_next(joiners_)) {
  }
}

void BoundedQueue::join() {
  Lock lock(mutex_);
  cancellation_point();
  // No loop: a wake-up means that the count has reached zero, whatever it is by now.
  if (!all_done()) wait(lock, joiners_, Deadline::max());
}

void BoundedQueue::close() {
  const Lock lock(mutex_);
  closed_ = true;
  while (wake_next(putters_) || wake_next(getters_)) {
  }
}

void BoundedQueue::add(Item item) {
  if (closed_) throw std::runtime_error("the queue is closed");
  items_.push_back(std::move(item));
  ++unfinished_;
  sizes_.push_back(items_.size());
  wake_next(getters_);
}

Item BoundedQueue::take() {
  if (items_.empty()) throw std::runtime_error("the queue is closed");
  Item item = pop();
  sizes_.push_back(items_.size());
  received_.push_back(item.value);
  wake_next(putters_);
  return item;
}

Item BoundedQueue::pop() {
  Item item = std::move(items_.front());
  items_.pop_front();
  return item;
}

// A wake-up reserves neither room nor an item, so a woken caller checks again.
void BoundedQueue::await_room(Lock& lock, Deadline deadline) {
  while (!closed_ && full()) wait(lock, putters_, deadline);
}

void BoundedQueue::await_item(Lock& lock, Deadline deadline) {
  while (!closed_ && items_.empty()) wait(lock, getters_, deadline);
}

void BoundedQueue::wait(Lock& lock, Waiters& waiters, Deadline deadline) {
  const auto self = waiters.emplace(waiters.end());
  bool woken = false;
  try {
    woken = self->wake.wait_until(lock, deadline, [&] { return self->woken; });
    // As in asyncio, a cancellation beats a wake-up that its waiter has not yet acted on.
    cancellation_point();
  } catch (const Cancelled&) {
    give_up(waiters, self);
    throw;
  }
  if (!woken) {
    give_up(waiters, self);
    throw TimedOut();
  }
  waiters.erase(self);
}

void BoundedQueue::give_up(Waiters& waiters, Waiters::iterator self) {
  const bool was_woken = self->woken;
  waiters.erase(self);
  // Joiners are woken all at once, and a newer one must wait for the next zero.
  if (was_woken && &waiters != &joiners_) wake_next(waiters);
}

bool BoundedQueue::wake_next(Waiters& waiters) {
  const auto next = std::ranges::find(waiters, false, &Waiter::woken);
  if (next == waiters.end()) return false;
  next->woken = true;
  next->wake.notify_one();
  return true;
}

}  // namespace heddle::model
