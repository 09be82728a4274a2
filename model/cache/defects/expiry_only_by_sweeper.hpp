#pragma once

#include "cache/store.hpp"

namespace heddle::model::cache {

class ExpiryOnlyBySweeper final : public Store {
 public:
  using Store::Store;

 private:
  [[nodiscard]] bool may_serve(const Entry& /*entry*/, Clock::time_point /*now*/) const override {
    return true;
  }
};

}  // namespace heddle::model::cache
