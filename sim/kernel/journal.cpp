#include "kernel/journal.hpp"

#include <unwind.h>

#include <algorithm>
#include <cmath>

namespace heddle::detail {

std::uint32_t Journal::capture(std::uint64_t step) {
  constexpr std::uint64_t each_end = 50'000;
  if (!traced_ || (step > each_end && step + each_end < expected_steps_)) return 0;
  constexpr std::size_t deepest = 64;
  Backtrace frames;
  _Unwind_Backtrace(
      [](_Unwind_Context* context, void* data) {
        auto& found = *static_cast<Backtrace*>(data);
        if (const std::uintptr_t address = _Unwind_GetIP(context)) found.push_back(address);
        return found.size() < deepest ? _URC_NO_REASON : _URC_END_OF_STACK;
      },
      &frames);
  return number_of(std::move(frames));
}

void Journal::plot(std::uint64_t step, std::string_view name, double value,
                   std::optional<double> limit) {
  if (!traced_ || !std::isfinite(value)) return;
  auto plot = std::ranges::find(plots, name, &Plot::name);
  if (plot == plots.end()) plot = plots.insert(plot, {std::string(name)});
  if (limit && std::isfinite(*limit)) plot->limit = limit;
  if (plot->points.empty() || plot->points.back().second != value)
    plot->points.emplace_back(step, value);
}

std::uint32_t Journal::number_of(Backtrace frames) {
  const auto [entry, added] =
      numbers_.emplace(std::move(frames), static_cast<std::uint32_t>(by_number_.size()));
  if (added) by_number_.push_back(&entry->first);
  return entry->second;
}

}  // namespace heddle::detail
