#pragma once

#include <chrono>
#include <cstdint>
#include <heddle/clock.hpp>
#include <string>
#include <variant>

namespace heddle::model {

/// Time is data here, in whole seconds: no subscriber reads a clock.
using Second = std::chrono::time_point<Clock, std::chrono::seconds>;

struct Reading {
  std::string meter;
  double litres = 0;
  Second at;
  std::uint64_t sequence = 0;
};

struct Tick {
  Second now;
};

using Message = std::variant<Reading, Tick>;

}  // namespace heddle::model
