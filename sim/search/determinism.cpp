#include "search/determinism.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace heddle::detail {
namespace {

/// Beyond this, two journals take too much memory, and only the choices are compared.
constexpr std::uint64_t longest_journal = 200'000;

std::string ending_text(const Outcome& outcome) {
  return outcome.failed() ? "failed " + outcome.property : "passed";
}

/// "" if the run went the same way again. With `steps`, the lines of its steps are left there.
std::string repeat(Runner& runner, const Outcome& first, std::vector<JournalEntry>* steps) {
  RunResult& result = runner.run({ReplayedRun{first.choices, first.tasks},
                                  steps != nullptr ? Detail::journal : Detail::choices});
  const Outcome& again = result.outcome;
  const std::optional<Divergence>& divergence = result.divergence;
  if (steps != nullptr) {
    *steps = std::move(result.journal->entries);
    // Notes are the user's, and may well hold an address.
    std::erase_if(*steps, [](const JournalEntry& entry) { return !entry.is_step; });
  }
  if (again.ending == Ending::uncontrolled && again.over_limit) return again.message;
  const std::vector<std::string>& changed =
      first.changed_files.empty() ? again.changed_files : first.changed_files;
  if (divergence) {
    return not_deterministic(
        divergence->step,
        fmt::format("{} in one run, but {} in the next", divergence->recorded, divergence->found),
        changed);
  }
  if (again.ending == first.ending && again.choices == first.choices &&
      (!first.failed() || again.property == first.property))
    return "";
  return not_deterministic(
      std::min(first.steps, again.steps),
      fmt::format("one run {} after step {}, but the next {} after step {}", ending_text(first),
                  first.steps, ending_text(again), again.steps),
      changed);
}

}  // namespace

std::string not_deterministic(std::uint64_t step, const std::string& difference,
                              const std::vector<std::string>& changed_files) {
  const std::string files =
      changed_files.empty()
          ? ""
          : fmt::format(
                "A run has changed real files, which the next one finds: {}\n"
                "To give each run its own files, add --private-files, or set private_files in a "
                "check.\n",
                fmt::join(changed_files, ", "));
  return fmt::format(
      "not deterministic: with the same choices, step {} differs: {}\n"
      "{}Look {}for a real clock, rand(), an order by address, or a static that keeps its value "
      "between runs.",
      step, difference, files, files.empty() ? "" : "also ");
}

std::string find_nondeterminism(Runner& runner, const Outcome& first) {
  // It cannot be replayed, so the portfolio has made it twice.
  if (first.forgotten.count != 0) return "";
  if (first.steps > longest_journal) return repeat(runner, first, nullptr);
  // Choices say nothing of the values that steps read and write, or of how long they sleep.
  std::vector<JournalEntry> one;
  std::vector<JournalEntry> other;
  for (std::vector<JournalEntry>* steps : {&one, &other}) {
    if (std::string difference = repeat(runner, first, steps); !difference.empty())
      return difference;
  }
  const auto [left, right] =
      std::ranges::mismatch(one, other, [](const JournalEntry& a, const JournalEntry& b) {
        return a.elapsed == b.elapsed && a.text == b.text;
      });
  if (left == one.end() || right == other.end()) return "";
  return not_deterministic(
      left->step,
      fmt::format("\"{}\" at {} ns in one run, but \"{}\" at {} ns in the next", left->text,
                  left->elapsed, right->text, right->elapsed),
      first.changed_files);
}

}  // namespace heddle::detail
