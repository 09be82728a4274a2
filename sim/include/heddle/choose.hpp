#pragma once

#include <chrono>
#include <concepts>
#include <cstdint>
#include <heddle/require.hpp>
#include <type_traits>

namespace heddle {
namespace detail {

std::uint64_t choose_up_to(std::uint64_t most);
[[noreturn]] void empty_range();

}  // namespace detail

/// A number from `low` to `high`, inclusive, picked by the search. The ends are tried early, and
/// shrinking moves towards `low`.
template <std::integral Low, std::integral High>
std::common_type_t<Low, High> choose(Low low, High high) {
  using Result = std::common_type_t<Low, High>;
  if (static_cast<Result>(high) < static_cast<Result>(low)) detail::empty_range();
  const auto from = static_cast<std::uint64_t>(low);
  const auto chosen =
      static_cast<Result>(from + detail::choose_up_to(static_cast<std::uint64_t>(high) - from));
  note("choose -> {}", +chosen);
  return chosen;
}

/// A duration from `low` to `high`, picked by the search in the finer of their two units.
template <class LowRep, class LowPeriod, class HighRep, class HighPeriod>
auto choose(std::chrono::duration<LowRep, LowPeriod> low,
            std::chrono::duration<HighRep, HighPeriod> high) {
  using Result = std::common_type_t<decltype(low), decltype(high)>;
  return Result(choose(Result(low).count(), Result(high).count()));
}

}  // namespace heddle
