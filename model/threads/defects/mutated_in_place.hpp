#pragma once

#include "threads/snapshot.hpp"

namespace heddle::model::threads {

class MutatedInPlace final : public Snapshot {
 public:
  // The lock does not help, since readers let go of it once they have the pointer.
  void publish(const Table& table) override {
    const std::lock_guard lock(mutex_);
    for (const auto& [key, value] : table) (*current_)[key] = value;
  }
};

}  // namespace heddle::model::threads
