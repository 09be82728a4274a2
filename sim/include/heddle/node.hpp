// A machine that can crash, and the disk that it keeps its state on.
#pragma once

#include <cstdint>
#include <functional>
#include <heddle/detail/object.hpp>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace heddle {
namespace detail {

class NodeState;

/// The part of a store that does not depend on its types.
class StoreCore {
 public:
  explicit StoreCore(const char* name) : object_("store", name) {}
  StoreCore(const StoreCore&) = delete;
  StoreCore& operator=(const StoreCore&) = delete;

  /// Keeps the oldest few of the writes that are not synced, and undoes the rest.
  void lose_power();

 protected:
  virtual ~StoreCore();
  void begin_read() const;
  /// False for a task that has crashed, whose writes go nowhere.
  bool begin_write();
  bool begin_sync();

 private:
  friend class NodeState;
  [[nodiscard]] virtual std::size_t unsynced() const = 0;
  virtual void keep_only(std::size_t writes) = 0;

  NodeState* writer_ = nullptr;
  mutable Object object_;
};

}  // namespace detail

/// Runs `boot` as a task. That task and all that it starts crash together: at `restart`, or when
/// the fault `restart` strikes at one of their cancellation points. `boot` then runs again, after a
/// pause of up to the fault's `up_to`.
///
/// A crash cancels the tasks, so destructors run, but nothing that they write to a `Store` or send
/// on a `Link` gets out. State that a crash should wipe belongs inside `boot`.
class Node {
 public:
  Node(std::string name, std::function<void()> boot);
  /// Cancels and joins the tasks.
  ~Node();

  /// Crashes it, and returns when `boot` has been started again. A cancellation point.
  void restart();
  [[nodiscard]] std::uint64_t restarts() const;
  /// Waits until all its tasks have ended by themselves. A cancellation point.
  void join();

 private:
  std::unique_ptr<detail::NodeState> state_;
};

/// A map on a disk. Reads see a write at once, but when the `Node` that made it crashes, it is lost
/// unless `sync` has returned since. Writes are lost newest first, so some may get through.
/// `write`, `erase` and `sync` are cancellation points.
template <class Key, class Value>
class Store final : private detail::StoreCore {
 public:
  Store() : Store(nullptr) {}
  explicit Store(const char* name) : StoreCore(name) {}

  [[nodiscard]] std::optional<Value> read(const Key& key) const {
    begin_read();
    const auto found = entries_.find(key);
    return found != entries_.end() ? std::optional(found->second) : std::nullopt;
  }
  [[nodiscard]] std::map<Key, Value> read_all() const {
    begin_read();
    return entries_;
  }

  void write(const Key& key, Value value) {
    if (!begin_write()) return;
    undo_.emplace_back(key, entries_.extract(key));
    entries_.emplace(key, std::move(value));
  }
  void erase(const Key& key) {
    if (begin_write()) undo_.emplace_back(key, entries_.extract(key));
  }
  void sync() {
    if (begin_sync()) undo_.clear();
  }

 private:
  [[nodiscard]] std::size_t unsynced() const override { return undo_.size(); }
  void keep_only(std::size_t writes) override {
    for (; undo_.size() > writes; undo_.pop_back()) {
      entries_.erase(undo_.back().first);
      entries_.insert(std::move(undo_.back().second));
    }
    undo_.clear();
  }

  std::map<Key, Value> entries_;
  /// For each write that is not synced, what it replaced.
  std::vector<std::pair<Key, typename std::map<Key, Value>::node_type>> undo_;
};

}  // namespace heddle
