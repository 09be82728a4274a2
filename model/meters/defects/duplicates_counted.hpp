#pragma once

#include "meters/sequence_filter.hpp"

namespace heddle::model {

class DuplicatesCounted final : public SequenceFilter {
  [[nodiscard]] bool is_new(std::uint64_t /*sequence*/) const override { return true; }
};

}  // namespace heddle::model
