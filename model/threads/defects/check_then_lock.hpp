#pragma once

#include "threads/lock.hpp"

namespace heddle::model::threads {

class CheckThenLock final : public Lock {
 public:
  using Lock::Lock;

 private:
  void acquire() override {
    taken_.wait(true);
    taken_.store(true);
  }
};

}  // namespace heddle::model::threads
