#pragma once

#include "cache/store.hpp"

namespace heddle::model::cache {

class DoubleInsert final : public Store {
 public:
  using Store::Store;

 private:
  // Assumes that the key is still missing, though the lock was released after the probe.
  bool already_filled(const Key& /*key*/) override { return false; }
};

}  // namespace heddle::model::cache
