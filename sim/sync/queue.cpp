#include <heddle/queue.hpp>

#include "kernel/waiting.hpp"

namespace heddle::detail {

bool QueueCore::await_room(Nanos deadline) {
  if (!unless_cancelled(Execution::current("Queue").step(object_, Op::put, room_, deadline)))
    return false;
  if (!closed_) return true;
  resize(size_);
  throw QueueClosed();
}

bool QueueCore::await_item(Nanos deadline) {
  if (!unless_cancelled(Execution::current("Queue").step(object_, Op::get, item_, deadline)))
    return false;
  if (size_ != 0) return true;
  resize(size_);
  throw QueueClosed();
}

void QueueCore::resize(std::size_t size) {
  if (size > size_) ++unfinished_;
  size_ = size;
  current_run->scheduler.set_gate(room_, closed_ || capacity_ == 0 || size_ < capacity_);
  current_run->scheduler.set_gate(item_, closed_ || size_ != 0);
}

void QueueCore::ack() {
  Execution& run = Execution::current("Queue");
  run.step(object_, Op::ack);
  if (unfinished_ == 0) throw std::logic_error("ack called too many times");
  if (--unfinished_ == 0) notify_all(run, joiners_);
}

bool QueueCore::join(Nanos deadline) {
  Execution& run = Execution::current("Queue");
  unless_cancelled(run.step(object_, Op::drain));
  run.mark_idle();
  return unfinished_ == 0 || unless_cancelled(wait_in(run, joiners_, object_, Op::drain, deadline));
}

void QueueCore::close() {
  Execution::current("Queue").step(object_, Op::close);
  closed_ = true;
  resize(size_);
}

std::size_t QueueCore::size() {
  Execution::current("Queue").step(object_, Op::peek);
  return size_;
}

std::size_t QueueCore::unfinished() {
  Execution::current("Queue").step(object_, Op::peek);
  return unfinished_;
}

}  // namespace heddle::detail
