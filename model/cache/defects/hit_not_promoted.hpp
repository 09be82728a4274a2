#pragma once

#include "cache/store.hpp"

namespace heddle::model::cache {

class HitNotPromoted final : public Store {
 public:
  using Store::Store;

 private:
  void promote(Entry& /*entry*/) override {}
};

}  // namespace heddle::model::cache
