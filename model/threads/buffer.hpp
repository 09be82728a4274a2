#pragma once

#include <cstddef>
#include <deque>
#include <heddle/condition_variable.hpp>
#include <mutex>
#include <string>
#include <utility>
#include <vector>

namespace heddle::model::threads {

/// A bounded buffer, with one condition for producers and one for consumers.
class Buffer {
 public:
  explicit Buffer(std::size_t capacity) : capacity_(capacity) {}
  virtual ~Buffer() = default;

  void produce(std::string item) {
    Guard lock(mutex_);
    await_room(lock);
    items_.push_back(std::move(item));
    not_empty().notify_one();
  }

  std::string consume() {
    Guard lock(mutex_);
    while (items_.empty()) not_empty().wait(lock);
    std::string item = std::move(items_.front());
    items_.pop_front();
    consumed_.push_back(item);
    not_full_.notify_one();
    return item;
  }

  // These take no lock: they are for checks and observables, which run between steps.
  [[nodiscard]] const std::deque<std::string>& items() const { return items_; }
  [[nodiscard]] const std::vector<std::string>& consumed() const { return consumed_; }

 protected:
  using Guard = std::unique_lock<Mutex>;

  // A wait may end for no reason, or after another producer has taken the room.
  virtual void await_room(Guard& lock) {
    while (full()) not_full_.wait(lock);
  }
  virtual ConditionVariable& not_empty() { return not_empty_; }

  [[nodiscard]] bool full() const { return items_.size() >= capacity_; }

  ConditionVariable not_full_{"not full"};

 private:
  std::size_t capacity_;
  Mutex mutex_{"of the buffer"};
  ConditionVariable not_empty_{"not empty"};
  std::deque<std::string> items_;
  std::vector<std::string> consumed_;
};

}  // namespace heddle::model::threads
