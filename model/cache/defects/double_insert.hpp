#pragma once

#include "cache/store.hpp"

namespace heddle::model::cache {

class DoubleInsert final : public Store {
 public:
  using Store::Store;

 private:
  // As if the miss still held, though the lock was let go since.
  bool already_filled(const Key& /*key*/) override { return false; }
};

}  // namespace heddle::model::cache
