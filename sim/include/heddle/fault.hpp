// Things that go wrong on purpose. Each is a recorded choice, which shrinks away if a failure does
// not need it.
#pragma once

#include <cstdint>
#include <heddle/clock.hpp>
#include <optional>
#include <string>
#include <string_view>

namespace heddle {

/// Lets a fault strike. Each run still leaves out some of the faults that may.
struct Fault {
  /// `*` stands for every fault but `cancel` and `stall`, which strike code that never asked.
  std::string name;
  /// At each opportunity, from 0 to 1. By default it differs from run to run.
  std::optional<double> chance{};
  std::optional<Clock::duration> up_to{};  ///< For a fault that has a length.
  std::optional<Clock::duration> until{};  ///< From the start of the run.
  std::optional<std::uint64_t> at_most{};  ///< Strikes in one run.
};

/// Whether the fault of this name strikes here. It takes no step.
bool fault(std::string_view name);

/// How long the fault of this name lasts here: zero, or if it strikes, up to its `up_to` or else
/// `usual`.
Clock::duration fault_duration(std::string_view name, detail::Timeout usual);

/// No fault strikes from now on, and the outages that faults have begun in a cluster end. What has
/// been delayed already stays so.
void stop_faults();

/// A machine's own clock. The fault `clock_skew` sets it ahead or behind when it is made, by up to
/// a second unless its `up_to` says otherwise. Read on a node of a cluster, it also shows what
/// `clock_drift` and `clock_jump` have done to that node.
class SkewedClock {
 public:
  SkewedClock();
  [[nodiscard]] Clock::time_point now() const;
  [[nodiscard]] Clock::duration skew() const { return skew_; }

 private:
  Clock::duration skew_;
};

}  // namespace heddle
