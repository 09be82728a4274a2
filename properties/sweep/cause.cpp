#include "sweep/cause.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <set>

namespace heddle::detail {
namespace {

/// Numbers tell one run from another, more than one bug from another.
std::string without_numbers(std::string text) {
  std::erase_if(text, [](char letter) { return letter >= '0' && letter <= '9'; });
  return text;
}

std::string innermost(const SourceLocation& at) { return at.code.empty() ? at.line : at.code; }

}  // namespace

std::string symptom_of(const Outcome& failure) {
  const auto location = [](const Site* site) { return site != nullptr ? site->location : ""; };
  std::set<std::string> culprits;
  for (const TaskActivity& task : failure.culprits)
    culprits.insert(without_numbers(task.doing) + location(task.site));
  return fmt::format("{}\n{}\n{}\n{}", failure.property, without_numbers(failure.message),
                     location(failure.site), fmt::join(culprits, "\n"));
}

std::string cause_of(const Trace& failure) {
  std::set<std::string> locations{innermost(failure.failed_at)};
  for (const Culprit& task : failure.culprits) {
    // Whoever only waits for the others to end is there in every deadlock.
    if (task.doing.find(" to end") == std::string::npos) locations.insert(innermost(task.at));
  }
  if (const std::size_t thrown = failure.message.find(" threw: ");
      failure.property == "exception" && thrown != std::string::npos) {
    // It has left its location behind, and whoever meets it says the same.
    locations = {without_numbers(failure.message.substr(thrown + 1))};
  } else if (failure.failed_at.code.empty() && failure.culprits.empty() &&
             failure.property != "expect") {
    locations.insert(without_numbers(failure.message));
  }
  locations.erase("");
  return fmt::format("{}: {}", failure.property, fmt::join(locations, ", "));
}

}  // namespace heddle::detail
