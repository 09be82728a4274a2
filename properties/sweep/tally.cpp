#include <algorithm>
#include <cmath>

#include "check/warnings.hpp"
#include "sweep/messages.hpp"

namespace heddle::detail {
namespace {

constexpr int sketch_bits = 53;

void insert(std::set<std::uint64_t>& sketch, std::uint64_t value) {
  if (sketch.size() == Tally::sketch_size && value >= *sketch.rbegin()) return;
  sketch.insert(value);
  if (sketch.size() > Tally::sketch_size) sketch.erase(std::prev(sketch.end()));
}

}  // namespace

void Tally::add(Tally other) {
  runs += other.runs;
  discarded += other.discarded;
  steps += other.steps;
  digest += other.digest;
  reach.add(other.reach);
  add_expected_failures(other.expected_failures, other.expected_message);
  for (const std::uint64_t value : other.sketch) insert(sketch, value);
  for (const auto& [behaviour, run] : other.first_runs) add_behaviour(behaviour, run);
  last_run = std::max(last_run, other.last_run);
  for (const auto& [name, count] : other.situations) situations[name] += count;
  for (auto& [cause, finding] : other.findings) {
    Finding& kept = findings[cause];
    finding.count = kept.count += finding.count;
    if (!finding.property.empty() && (kept.property.empty() || finding.rank < kept.rank))
      kept = std::move(finding);
  }
  add_warnings(warnings, other.warnings);
  exhausted |= other.exhausted;
  if (assumes.empty()) assumes = std::move(other.assumes);
  if (omission.empty()) omission = std::move(other.omission);
  if (inconclusive.empty()) inconclusive = std::move(other.inconclusive);
}

void Tally::add_expected_failures(std::uint64_t count, const std::string& message) {
  expected_failures += count;
  if (!message.empty() && (expected_message.empty() || message < expected_message))
    expected_message = message;
}

void Tally::add_to_sketch(std::uint64_t run_digest) {
  insert(sketch, run_digest >> (64 - sketch_bits));
}

void Tally::add_behaviour(std::uint32_t behaviour, std::uint64_t run) {
  std::uint64_t& first = first_runs.try_emplace(behaviour, run).first->second;
  first = std::min(first, run);
  if (first_runs.size() > sketch_size) first_runs.erase(std::prev(first_runs.end()));
}

bool Tally::is_still_finding() const {
  return std::ranges::any_of(first_runs, [&](const auto& it) { return it.second > last_run / 2; });
}

std::uint64_t Tally::distinct_runs() const {
  if (sketch.size() < sketch_size) return sketch.size();
  const double share = std::ldexp(static_cast<double>(*sketch.rbegin()), -sketch_bits);
  return static_cast<std::uint64_t>(
      std::min(static_cast<double>(runs), std::max((sketch_size - 1) / share, 1.0 * sketch_size)));
}

}  // namespace heddle::detail
