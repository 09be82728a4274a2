#pragma once

#include "meters/journal.hpp"

namespace heddle::model {

class AckBeforeSync final : public Journal {
  void commit(const std::function<Entry()>& describe,
              const std::function<void()>& handle) override {
    if (!std::holds_alternative<Reading>(describe().message))
      return Journal::commit(describe, handle);
    append(describe());
    mark_handled();
    handle();
    entries_.sync();
  }
};

}  // namespace heddle::model
