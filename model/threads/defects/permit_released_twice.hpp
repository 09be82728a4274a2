#pragma once

#include "threads/pool.hpp"

namespace heddle::model::threads {

class PermitReleasedTwice final : public Pool {
 public:
  using Pool::Pool;

 private:
  // As if both an error handler and a `finally` gave it back.
  void abandon() override {
    Pool::abandon();
    permits_.release();
  }
};

}  // namespace heddle::model::threads
