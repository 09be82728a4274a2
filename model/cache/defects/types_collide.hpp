#pragma once

#include "cache/store.hpp"

namespace heddle::model::cache {

class TypesCollide final : public Store {
 public:
  using Store::Store;

  [[nodiscard]] Key key_of(const Value& argument) const override {
    return make_key(argument, false);
  }
};

}  // namespace heddle::model::cache
