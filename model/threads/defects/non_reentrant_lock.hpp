#pragma once

#include "threads/lock.hpp"

namespace heddle::model::threads {

class NonReentrantLock final : public Lock {
 public:
  using Lock::Lock;

 private:
  [[nodiscard]] bool may_reenter() const override { return false; }
};

}  // namespace heddle::model::threads
