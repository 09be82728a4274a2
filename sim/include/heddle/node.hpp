// A machine that can crash, and the disk that it keeps its state on.
#pragma once

#include <cstdint>
#include <functional>
#include <heddle/clock.hpp>
#include <heddle/detail/object.hpp>
#include <heddle/detail/show.hpp>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <type_traits>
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
  /// Adds an entry to the line of the current step. `value` is null if the key has none.
  static void describe_entry(Show show_key, const void* key, Show show_value, const void* value);

 private:
  friend class NodeState;
  [[nodiscard]] virtual std::size_t unsynced() const = 0;
  virtual void undo_all_but(std::size_t writes) = 0;
  virtual void forget_undo() = 0;
  /// Into how many parts the newest unsynced write can be torn.
  [[nodiscard]] virtual std::size_t count_parts() const = 0;
  /// Keeps only so many of its first parts.
  virtual void tear(std::size_t parts) = 0;
  void offer_torn_write();
  /// Throws if that fault strikes.
  void offer_error(const char* fault, int error) const;

  void describe_losses(std::size_t lost) const;

  NodeState* writer_ = nullptr;
  /// In a run for a report, the steps of the writes since the last sync.
  std::vector<std::uint64_t> write_steps_;
  mutable Object object_;
};

/// A string, a vector or the like.
template <class Value>
concept Sequence = requires(Value value) {
  value.pop_back();
  value.size();
};

}  // namespace detail

/// Runs `boot` as a task. That task and all that it starts crash together: at `restart`, or when
/// the fault `restart` strikes at one of their cancellation points. `boot` then runs again, after a
/// pause of up to the fault's `up_to`.
///
/// A crash cancels the tasks, so destructors run, but nothing that they write to a `Store` or send
/// on a `Link` or a `Network` gets out. State that a crash should wipe belongs inside `boot`.
class Node {
 public:
  /// Makes a node a whole machine for plain threads, in an instrumented program. It has its own
  /// address, descriptors, disk and clocks, but **all nodes share the program's globals**. When it
  /// crashes, its threads stop dead, with no destructor run, and its connections break.
  struct Machine {
    std::string address{};         ///< IPv4. By default the first that is free from 10.0.0.1 on.
    std::string disk = "posix";    ///< What a power loss may take: "posix" or "ext4".
    std::uint64_t max_disk = 512;  ///< How many MiB its changes to files may take.
  };

  Node(std::string name, std::function<void()> boot);
  Node(std::string name, const Machine& machine, std::function<void()> boot);
  /// Cancels and joins the tasks, or kills the threads of a machine.
  ~Node();

  [[nodiscard]] const std::string& name() const;
  /// Empty unless it is a machine.
  [[nodiscard]] const std::string& address() const;

  /// Crashes it unless it is down, and returns when `boot` has been started again. A cancellation
  /// point, as are the next two.
  void restart();
  /// Its power fails, and it stays down until `restart`.
  void crash();
  /// The same, but only its process dies, so what it has written stays even if it was not synced.
  void kill();
  /// None of its tasks takes a step for that long, while time goes on. It returns at once.
  void pause(detail::Timeout span);
  [[nodiscard]] bool is_up() const;
  [[nodiscard]] std::uint64_t restarts() const;
  /// Waits until all its tasks have ended by themselves. A cancellation point.
  void join();

 private:
  std::unique_ptr<detail::NodeState> state_;
};

/// A map on a disk. Reads see a write at once, but when the `Node` that made it crashes, it is lost
/// unless `sync` has returned since. Writes are lost newest first, so some may get through.
/// `write`, `erase` and `sync` are cancellation points.
///
/// Three faults strike only if they are named. With `store.disk_full` and `store.io_error`, a call
/// throws `std::system_error` and has no effect. With `store.torn_write`, the last write that gets
/// through may be incomplete: a sequence lacks its end, and a plain struct has its last words from
/// the value before it, or zeros.
template <class Key, class Value>
class Store final : private detail::StoreCore {
 public:
  Store() : Store(nullptr) {}
  explicit Store(const char* name) : StoreCore(name) {}

  [[nodiscard]] std::optional<Value> read(const Key& key) const {
    begin_read();
    const auto found = entries_.find(key);
    describe(key, found != entries_.end() ? std::addressof(found->second) : nullptr);
    return found != entries_.end() ? std::optional(found->second) : std::nullopt;
  }
  [[nodiscard]] std::map<Key, Value> read_all() const {
    begin_read();
    return entries_;
  }

  void write(const Key& key, Value value) {
    if (!begin_write()) return;
    describe(key, std::addressof(value));
    undo_.emplace_back(key, entries_.extract(key));
    entries_.emplace(key, std::move(value));
  }
  void erase(const Key& key) {
    if (!begin_write()) return;
    describe(key, nullptr);
    undo_.emplace_back(key, entries_.extract(key));
  }
  void sync() {
    if (begin_sync()) undo_.clear();
  }

 private:
  static void describe(const Key& key, const Value* value) {
    if (detail::recording())
      describe_entry(detail::show_as<Key>, std::addressof(key), detail::show_as<Value>, value);
  }

  [[nodiscard]] std::size_t unsynced() const override { return undo_.size(); }
  void undo_all_but(std::size_t writes) override {
    for (; undo_.size() > writes; undo_.pop_back()) {
      entries_.erase(undo_.back().first);
      entries_.insert(std::move(undo_.back().second));
    }
  }
  void forget_undo() override { undo_.clear(); }

  [[nodiscard]] std::size_t count_parts() const override {
    const auto entry = entries_.find(undo_.back().first);
    if (entry == entries_.end()) return 1;
    if constexpr (detail::Sequence<Value>) return entry->second.size();
    return std::is_trivially_copyable_v<Value> ? (sizeof(Value) + word - 1) / word : 1;
  }
  void tear(std::size_t parts) override {
    [[maybe_unused]] Value& value = entries_.find(undo_.back().first)->second;
    if constexpr (detail::Sequence<Value>) {
      while (value.size() > parts) value.pop_back();
    } else if constexpr (std::is_trivially_copyable_v<Value> && !std::is_const_v<Value>) {
      const auto& old = undo_.back().second;
      for (std::size_t byte = parts * word; byte < sizeof value; ++byte)
        reinterpret_cast<char*>(&value)[byte] =
            old ? reinterpret_cast<const char*>(&old.mapped())[byte] : '\0';
    }
  }

  static constexpr std::size_t word = 8;

  std::map<Key, Value> entries_;
  /// For each write that is not synced, what it replaced.
  std::vector<std::pair<Key, typename std::map<Key, Value>::node_type>> undo_;
};

}  // namespace heddle
