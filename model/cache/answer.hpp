#pragma once

#include <fmt/format.h>

#include <cstdint>
#include <heddle/value.hpp>
#include <string>

namespace heddle::model::cache {

/// What the service replies. No two are alike, so an answer shows where it came from.
struct Answer {
  Value argument;
  std::uint64_t call = 0;  ///< Which call to the service gave it, from 1.

  [[nodiscard]] std::string text() const { return fmt::format("{}@{}", argument.text(), call); }
};

}  // namespace heddle::model::cache
