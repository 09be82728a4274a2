#include "queue/checked_queue.hpp"

#include <heddle/on_exit.hpp>
#include <heddle/require.hpp>
#include <stdexcept>

namespace heddle::model {
namespace {

Clock::time_point deadline_after(CheckedQueue::Timeout timeout) {
  return timeout ? Clock::now() + *timeout : Clock::time_point::max();
}

}  // namespace

CheckedQueue::CheckedQueue(const QueueSettings& settings)
    : queue_(settings.make(settings.capacity)),
      capacity_(settings.capacity),
      preloaded_(settings.preload.size()) {
  history_.check_exactly_once().check_fifo().check_join_after_acks();
  if (capacity_ != 0) history_.check_bound(capacity_);
  for (const Value& value : settings.preload) try_put(value);
}

Item CheckedQueue::wrap(const Value& value) {
  const std::string text = value.text();
  const std::size_t copy = ++copies_[text];
  return {value, copy == 1 ? text : fmt::format("{} (copy {})", text, copy)};
}

void CheckedQueue::count_call(std::size_t& open, const std::function<void()>& call) {
  ++open;
  const OnExit leave([&] { --open; });
  try {
    call();
  } catch (const TimedOut&) {
    ++timeouts_;
    throw;
  }
}

void CheckedQueue::put(const Value& value, Timeout timeout) {
  const Item item = wrap(value);
  const auto deadline = deadline_after(timeout);
  count_call(open_puts_, [&] { history_.put(item, [&] { queue_->put(item, deadline); }); });
  ++puts_;
}

Value CheckedQueue::get(Timeout timeout) {
  const auto deadline = deadline_after(timeout);
  Value value;
  count_call(open_gets_,
             [&] { value = history_.get([&] { return queue_->get(deadline); }).value; });
  ++gets_;
  return value;
}

void CheckedQueue::try_put(const Value& value) {
  const Item item = wrap(value);
  history_.put(item, [&] { queue_->try_put(item); });
  ++puts_;
}

Value CheckedQueue::try_get() {
  Item item = history_.get([&] { return queue_->try_get(); });
  ++gets_;
  return std::move(item.value);
}

void CheckedQueue::ack() {
  history_.ack([&] { queue_->ack(); });
  ++acks_;
}

void CheckedQueue::join() {
  count_call(open_joins_, [&] { history_.join([&] { queue_->join(); }); });
}

void CheckedQueue::close() {
  queue_->close();
  closed_ = true;
}

std::vector<std::size_t> CheckedQueue::sizes() const {
  const auto sizes = queue_->sizes().subspan(preloaded_);
  return {sizes.begin(), sizes.end()};
}

void CheckedQueue::check_nothing_lost() const {
  require(gets_ + queue_->items().size() == puts_, "exactly_once",
          "{} items were put, but {} were received and {} are queued", puts_, gets_,
          queue_->items().size());
}

void CheckedQueue::check_no_waiter_left() const {
  const std::size_t waiting = open_puts_ + open_gets_ + open_joins_;
  require(queue_->waiters() <= waiting, "cancellation_cleanup",
          "expected {} waiters, one for each blocked call, but the queue holds {}", waiting,
          queue_->waiters());
}

void CheckedQueue::check_no_lost_wakeup() const {
  const std::size_t size = puts_ - gets_;
  const char* state = closed_ ? "closed" : "open";
  require(open_gets_ == 0 || (size == 0 && !closed_), "no_lost_wakeup",
          "a get stays blocked, though the queue is {} and holds {}", state, size);
  require(open_puts_ == 0 || (capacity_ != 0 && size >= capacity_ && !closed_), "no_lost_wakeup",
          "a put stays blocked, though the queue is {} and holds {} of {}", state, size, capacity_);
  require(open_joins_ == 0 || puts_ != acks_, "no_lost_wakeup",
          "a join stays blocked, though every item is acknowledged");
}

}  // namespace heddle::model
