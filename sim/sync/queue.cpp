#include <heddle/queue.hpp>

#include "kernel/kernel.hpp"

namespace heddle::detail {

bool QueueCore::await_room(Nanos deadline) {
  if (!Kernel::current("Queue").pass(object_, Op::put, room_, deadline)) return false;
  if (!closed_) return true;
  resize(size_);
  throw QueueClosed();
}

bool QueueCore::await_item(Nanos deadline) {
  if (!Kernel::current("Queue").pass(object_, Op::get, item_, deadline)) return false;
  if (size_ != 0) return true;
  resize(size_);
  throw QueueClosed();
}

void QueueCore::resize(std::size_t size) {
  if (size > size_) ++unfinished_;
  size_ = size;
  running_kernel->set_gate(room_, closed_ || capacity_ == 0 || size_ < capacity_);
  running_kernel->set_gate(item_, closed_ || size_ != 0);
}

void QueueCore::ack() {
  Kernel& kernel = Kernel::current("Queue");
  kernel.step(object_, Op::ack);
  if (unfinished_ == 0) throw std::logic_error("ack called too many times");
  if (--unfinished_ == 0) kernel.notify_all(joiners_);
}

bool QueueCore::join(Nanos deadline) {
  Kernel& kernel = Kernel::current("Queue");
  Kernel::passed(kernel.step(object_, Op::drain));
  kernel.idle();
  return unfinished_ == 0 || Kernel::passed(kernel.wait_in(joiners_, object_, Op::drain, deadline));
}

void QueueCore::close() {
  Kernel::current("Queue").step(object_, Op::close);
  closed_ = true;
  resize(size_);
}

std::size_t QueueCore::size() {
  Kernel::current("Queue").step(object_, Op::peek);
  return size_;
}

std::size_t QueueCore::unfinished() {
  Kernel::current("Queue").step(object_, Op::peek);
  return unfinished_;
}

}  // namespace heddle::detail
