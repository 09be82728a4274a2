#include "sweep/cause.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <set>

#include "checkers/guess_lead.hpp"

namespace heddle::detail {
namespace {

std::string innermost(const SourceLocation& at) { return at.code.empty() ? at.line : at.code; }

}  // namespace

// Numbers tell one run from another, more than one bug from another.
std::string without_numbers(std::string_view text, std::size_t most_digits) {
  const auto span_of = [&](const char* digits) {
    return std::min(text.find_first_not_of(digits), text.size());
  };
  std::string kept;
  while (!text.empty()) {
    if (text.starts_with("0x")) {
      // The x stays, as it did in the causes that release 0.1.0 stored.
      kept += 'x';
      text.remove_prefix(2);
      text.remove_prefix(span_of("0123456789abcdefABCDEF"));
      continue;
    }
    const std::size_t digits = span_of("0123456789");
    const std::size_t length = std::max<std::size_t>(digits, 1);
    if (digits <= most_digits) kept += text.substr(0, length);
    text.remove_prefix(length);
  }
  return kept;
}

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
    // What a history is guessed to mean differs with every run.
    const std::string_view message = failure.message;
    locations.insert(without_numbers(message.substr(0, message.find(guess_lead))));
  }
  locations.erase("");
  return fmt::format("{}: {}", failure.property, fmt::join(locations, ", "));
}

}  // namespace heddle::detail
