#pragma once

#include <cstddef>
#include <deque>
#include <heddle/condition_variable.hpp>
#include <heddle/value.hpp>
#include <list>
#include <mutex>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

namespace heddle::model {

struct TimedOut : std::runtime_error {
  TimedOut() : std::runtime_error("timed out") {}
};

struct Item {
  Value value;
  std::string name;  ///< Tells equal values apart.
  [[nodiscard]] const std::string& label() const { return name; }
};

/// A bounded queue with acknowledgements that behaves like Python's `asyncio.Queue`. Errors are
/// `std::runtime_error`. The virtual members are the parts that a defect replaces.
class BoundedQueue {
 public:
  using Deadline = Clock::time_point;

  /// A capacity of 0 means unbounded.
  explicit BoundedQueue(std::size_t capacity) : capacity_(capacity) {}
  virtual ~BoundedQueue() = default;

  void put(Item item, Deadline deadline = Deadline::max());
  Item get(Deadline deadline = Deadline::max());
  void try_put(Item item);
  Item try_get();
  void ack();
  void join();
  void close();

  // These take no lock: they are for checks and observables, which run between steps.
  [[nodiscard]] const std::deque<Item>& items() const { return items_; }
  [[nodiscard]] std::span<const std::size_t> sizes() const { return sizes_; }
  [[nodiscard]] const std::vector<Value>& received() const { return received_; }
  [[nodiscard]] std::size_t unfinished() const { return unfinished_; }
  [[nodiscard]] std::size_t waiters() const {
    return putters_.size() + getters_.size() + joiners_.size();
  }

 protected:
  using Lock = std::unique_lock<Mutex>;
  struct Waiter {
    ConditionVariable wake{"of a queue waiter"};
    bool woken = false;
  };
  using Waiters = std::list<Waiter>;

  [[nodiscard]] virtual bool full() const { return capacity_ != 0 && items_.size() >= capacity_; }
  [[nodiscard]] virtual bool all_done() const { return unfinished_ == 0; }
  virtual Item pop();
  virtual void await_room(Lock& lock, Deadline deadline);
  /// Removes a waiter that was cancelled or has timed out, and passes on its wake-up if it had one.
  virtual void give_up(Waiters& waiters, Waiters::iterator self);

  /// Waits to be woken. Throws `TimedOut` or `Cancelled`.
  void wait(Lock& lock, Waiters& waiters, Deadline deadline);
  static bool wake_next(Waiters& waiters);

  std::size_t capacity_;
  std::deque<Item> items_;
  Waiters putters_;
  Waiters getters_;
  bool closed_ = false;

 private:
  void await_item(Lock& lock, Deadline deadline);
  void add(Item item);
  Item take();

  Mutex mutex_{"of the queue"};
  Waiters joiners_;
  std::size_t unfinished_ = 0;
  std::vector<std::size_t> sizes_;
  std::vector<Value> received_;
};

}  // namespace heddle::model
