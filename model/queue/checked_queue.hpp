#pragma once

#include <cstddef>
#include <functional>
#include <heddle/history.hpp>
#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "queue/bounded_queue.hpp"

namespace heddle::model {

template <class Queue>
std::unique_ptr<BoundedQueue> make_queue(std::size_t capacity) {
  return std::make_unique<Queue>(capacity);
}

struct QueueSettings {
  std::size_t capacity = 0;
  std::vector<Value> preload{};
  std::unique_ptr<BoundedQueue> (*make)(std::size_t) = make_queue<BoundedQueue>;
};

/// A queue whose every call is recorded and checked.
class CheckedQueue {
 public:
  using Timeout = std::optional<Clock::duration>;

  explicit CheckedQueue(const QueueSettings& settings);

  void put(const Value& value, Timeout timeout);
  Value get(Timeout timeout);
  void try_put(const Value& value);
  Value try_get();
  void ack();
  void join();
  void close();

  [[nodiscard]] const BoundedQueue& queue() const { return *queue_; }
  [[nodiscard]] std::vector<std::size_t> sizes() const;
  [[nodiscard]] std::size_t acked() const { return acks_; }
  [[nodiscard]] std::size_t timeouts() const { return timeouts_; }

  // Call these checks only when no task can run, since every open call is then a blocked one.
  void check_nothing_lost() const;
  void check_no_waiter_left() const;
  void check_no_lost_wakeup() const;

 private:
  Item wrap(const Value& value);
  /// Counts `call` in `open` while it lasts, and counts its timeout.
  void count_call(std::size_t& open, const std::function<void()>& call);

  std::unique_ptr<BoundedQueue> queue_;
  std::size_t capacity_;
  std::size_t preloaded_;
  History history_;
  std::map<std::string, std::size_t> copies_;
  std::size_t puts_ = 0;
  std::size_t gets_ = 0;
  std::size_t acks_ = 0;
  std::size_t timeouts_ = 0;
  std::size_t open_puts_ = 0;
  std::size_t open_gets_ = 0;
  std::size_t open_joins_ = 0;
  bool closed_ = false;
};

}  // namespace heddle::model
