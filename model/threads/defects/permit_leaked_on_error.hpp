#pragma once

#include "threads/pool.hpp"

namespace heddle::model::threads {

class PermitLeakedOnError final : public Pool {
 public:
  using Pool::Pool;

 private:
  void abandon() override {}
};

}  // namespace heddle::model::threads
