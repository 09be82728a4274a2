// The faults that strike only where they are named.
#pragma once

#include "faults/injector.hpp"

namespace heddle::detail::plain::os {

/// From 1 to `bound` if it strikes, and otherwise 0. By default it strikes twice at most, since
/// code that retries a few times is right to give up in the end.
inline std::uint64_t offer_rare_fault(Execution& run, std::string_view name, std::uint64_t& strikes,
                                      std::uint64_t bound = 1) {
  constexpr std::uint64_t usual_most = 2;
  const Fault* rule = faults_of(run).rule_by_name(name);
  if (rule == nullptr || strikes >= rule->at_most.value_or(usual_most)) return 0;
  const std::uint64_t value = faults_of(run).offer(name, *rule, bound);
  strikes += value != 0 ? 1 : 0;
  return value;
}

}  // namespace heddle::detail::plain::os
