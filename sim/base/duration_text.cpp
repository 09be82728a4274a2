#include "base/duration_text.hpp"

#include <array>

namespace heddle::detail {
namespace {

/// `span` in `unit`, with no trailing zeros.
std::string decimal(std::uint64_t span, std::uint64_t unit) {
  std::string fraction = std::to_string(unit + span % unit).substr(1);
  fraction.erase(fraction.find_last_not_of('0') + 1);
  return std::to_string(span / unit) + (fraction.empty() ? "" : "." + fraction);
}

}  // namespace

std::string duration_text(Nanos span) {
  constexpr std::uint64_t second = 1'000'000'000;
  std::string text = span < 0 ? "-" : "";
  std::uint64_t rest =
      span < 0 ? -static_cast<std::uint64_t>(span) : static_cast<std::uint64_t>(span);
  if (rest == 0) return "0s";
  if (rest < 1'000) return text + std::to_string(rest) + "ns";
  if (rest < 1'000'000) return text + decimal(rest, 1'000) + "us";
  if (rest < second) return text + decimal(rest, 1'000'000) + "ms";
  for (const auto& [unit, letter] :
       std::array{std::pair{3600 * second, 'h'}, std::pair{60 * second, 'm'}}) {
    if (rest >= unit) text += std::to_string(rest / unit) + letter;
    rest %= unit;
  }
  return rest == 0 ? text : text + decimal(rest, second) + 's';
}

}  // namespace heddle::detail
