#pragma once

#include <chrono>
#include <cstdint>
#include <heddle/clock.hpp>
#include <ostream>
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

/// For the story of a failure.
inline void showValue(const Message& message, std::ostream& out) {
  if (const auto* reading = std::get_if<Reading>(&message)) {
    out << "reading of " << reading->meter << ", number " << reading->sequence << ", "
        << reading->litres << " litres";
  } else {
    out << "tick";
  }
}

}  // namespace heddle::model
