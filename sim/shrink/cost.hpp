// What makes one failing run simpler than another.
#pragma once

#include <cstdint>
#include <vector>

#include "kernel/outcome.hpp"
#include "strategies/plan.hpp"

namespace heddle::detail {

inline bool is_amount(ChoiceKind kind) {
  return kind == ChoiceKind::value || kind == ChoiceKind::fault || is_sparse(kind);
}

inline bool is_action(const Pick& pick) {
  return pick.kind == ChoiceKind::action && pick.value != 0;
}

inline bool is_power_point(const Pick& pick) { return pick.fault.name() == power_loss; }

inline bool is_loss(const Pick& pick) { return pick.fault.name().starts_with(loss_prefix); }

/// Whether it says if a fault strikes. A stall, a stale read and a spurious wake-up count as
/// faults.
inline bool is_opportunity(const Pick& pick) {
  return is_fault(pick.kind) && !is_power_point(pick) && !pick.fault.is_detail();
}

inline bool is_strike(const Pick& pick) { return pick.value != 0 && is_opportunity(pick); }

/// The members are compared in this order.
struct Cost {
  Cost(const Outcome& outcome, const Plan& plan);
  friend auto operator<=>(const Cost&, const Cost&) = default;

  std::uint64_t losses;
  std::uint64_t faults = 0;
  std::uint64_t details = 0;  ///< Of faults, where they are not the simplest.
  std::uint64_t actions = 0;
  std::vector<std::uint64_t> values;  ///< Largest first.
  std::uint64_t preemptions;
  std::uint64_t steps;
  std::uint64_t inputs = 0;
  std::uint64_t turns;
};

}  // namespace heddle::detail
