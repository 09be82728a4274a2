#pragma once

#include <cstdint>
#include <heddle/mutex.hpp>
#include <heddle/task.hpp>
#include <map>
#include <memory>
#include <mutex>
#include <string>

namespace heddle::model::threads {

using Table = std::map<std::string, std::int64_t>;

/// A table that is replaced whole and never changed. The lock covers only the pointer, so a slow
/// reader holds up nobody, and keeps its version alive for as long as it needs it.
class Snapshot {
 public:
  virtual ~Snapshot() = default;

  virtual void publish(const Table& table) {
    auto next = std::make_shared<Table>(table);
    const std::lock_guard lock(mutex_);
    current_.swap(next);
  }

  Table read() {
    const std::shared_ptr<const Table> version = pin();
    Table seen;
    for (const auto& entry : *version) {
      seen.insert(entry);
      yield();  // Lets a writer in between two entries.
    }
    return seen;
  }

  /// Takes no lock: it is for checks and observables, which run between steps.
  [[nodiscard]] const Table& current() const { return *current_; }

 protected:
  Mutex mutex_{"of the snapshot"};
  std::shared_ptr<Table> current_ = std::make_shared<Table>();

 private:
  std::shared_ptr<const Table> pin() {
    const std::lock_guard lock(mutex_);
    return current_;
  }
};

}  // namespace heddle::model::threads
