#pragma once

#include "cache/store.hpp"

namespace heddle::model::cache {

class Stampede final : public Store {
 public:
  using Store::Store;

 private:
  [[nodiscard]] bool must_wait(const Flight& /*flight*/) const override { return false; }
};

}  // namespace heddle::model::cache
