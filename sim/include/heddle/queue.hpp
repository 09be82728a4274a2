#pragma once

#include <cstddef>
#include <deque>
#include <heddle/clock.hpp>
#include <heddle/detail/object.hpp>
#include <heddle/detail/show.hpp>
#include <optional>
#include <stdexcept>
#include <utility>

namespace heddle {

struct QueueClosed : std::runtime_error {
  QueueClosed() : std::runtime_error("the queue is closed") {}
};

namespace detail {

/// The part of a queue that does not depend on its type.
class QueueCore {
 public:
  QueueCore(std::size_t capacity, const char* name) : capacity_(capacity), object_("queue", name) {}

  /// Each is false on a timeout. After true, the caller moves the item and calls `resize`.
  bool await_room(Nanos deadline);
  bool await_item(Nanos deadline);
  void resize(std::size_t size);

  void ack();
  bool join(Nanos deadline);
  void close();
  std::size_t size();
  std::size_t unfinished();

 private:
  std::size_t capacity_;
  std::size_t size_ = 0;
  std::size_t unfinished_ = 0;
  bool closed_ = false;
  Gate room_{.open = true};
  Gate item_{};
  TaskList joiners_{};
  Object object_;
};

}  // namespace detail

/// A first-in, first-out queue with acknowledgements. `put`, `get` and `join` are cancellation
/// points in all their forms; one that is cancelled or times out changes nothing.
template <class T>
class Queue {
 public:
  Queue() : Queue(0) {}
  /// A capacity of 0 means unbounded.
  explicit Queue(std::size_t capacity, const char* name = nullptr) : core_(capacity, name) {}

  /// Waits for room. Throws `QueueClosed` after `close`.
  void put(T item) { put_until(std::move(item), {}); }
  bool try_put(T item) { return put_for(std::move(item), Clock::duration::zero()); }
  bool put_for(T item, detail::Timeout span) {
    return put_until(std::move(item), detail::Deadline(span));
  }
  bool put_until(T item, detail::Deadline when) {
    if (!core_.await_room(when.time)) return false;
    items_.push_back(std::move(item));
    show(items_.back());
    core_.resize(items_.size());
    return true;
  }

  /// Waits for an item. Throws `QueueClosed` once the queue is closed and empty.
  T get() { return *get_until({}); }  // NOLINT(bugprone-unchecked-optional-access): no deadline
  std::optional<T> try_get() { return get_for(Clock::duration::zero()); }
  std::optional<T> get_for(detail::Timeout span) { return get_until(detail::Deadline(span)); }
  std::optional<T> get_until(detail::Deadline when) {
    if (!core_.await_item(when.time)) return std::nullopt;
    show(items_.front());
    std::optional<T> item(std::move(items_.front()));
    items_.pop_front();
    core_.resize(items_.size());
    return item;
  }

  /// Marks one item as finished. Throws `std::logic_error` if none is unfinished.
  void ack() { core_.ack(); }
  /// Waits until the number of unfinished items touches zero.
  void join() { join_until({}); }
  bool join_until(detail::Deadline when) { return core_.join(when.time); }
  bool join_for(detail::Timeout span) { return join_until(detail::Deadline(span)); }

  void close() { core_.close(); }
  [[nodiscard]] std::size_t size() const { return core_.size(); }
  [[nodiscard]] bool empty() const { return size() == 0; }
  [[nodiscard]] std::size_t unfinished() const { return core_.unfinished(); }

 private:
  static void show(const T& item) {
    if (detail::recording()) detail::show_in_step(detail::show_as<T>, std::addressof(item));
  }

  std::deque<T> items_;
  mutable detail::QueueCore core_;
};

}  // namespace heddle
