#pragma once

#include "cache/store.hpp"

namespace heddle::model::cache {

class FillOverwritesInvalidation final : public Store {
 public:
  using Store::Store;

 private:
  [[nodiscard]] bool may_store(const Flight& /*flight*/) const override { return true; }
};

}  // namespace heddle::model::cache
