#include "search/corpus.hpp"

#include <algorithm>

namespace heddle::detail {
namespace {

constexpr std::size_t most_entries_of_a_kind = 1 << 15;
constexpr std::size_t most_kept_bytes = 32 << 20;

}  // namespace

std::uint32_t& Corpus::slot_of(std::uint64_t key) {
  const std::size_t mask = slots_.size() - 1;
  std::size_t index = key & mask;
  while (slots_[index] != 0 && entries_[slots_[index] - 1].key != key) index = (index + 1) & mask;
  return slots_[index];
}

Corpus::Entry* Corpus::entry_of(const Feature& feature) {
  if (2 * entries_.size() >= slots_.size()) {
    slots_.assign(std::max<std::size_t>(2 * slots_.size(), 1024), 0);
    for (std::uint32_t index = 0; index < entries_.size(); ++index)
      slot_of(entries_[index].key) = index + 1;
  }
  std::uint32_t& slot = slot_of(feature.key);
  if (slot != 0) return &entries_[slot - 1];
  std::vector<std::uint32_t>& of_kind = by_kind_[static_cast<std::size_t>(feature.kind)];
  if (of_kind.size() == most_entries_of_a_kind) return nullptr;
  of_kind.push_back(static_cast<std::uint32_t>(entries_.size()));
  slot = of_kind.back() + 1;
  return &entries_.emplace_back(Entry{feature.key, feature.score});
}

void Corpus::add(const Recipe& recipe, const Outcome& outcome) {
  if (kept_bytes_ > most_kept_bytes) *this = {};
  ++runs_;
  const auto number = static_cast<std::uint32_t>(kept_.size());
  bool is_kept = false;
  for (const Feature& feature : outcome.features) {
    Entry* entry = entry_of(feature);
    if (entry == nullptr) continue;
    const bool is_first_visit = std::exchange(entry->last_visitor, runs_) != runs_;
    entry->visits += is_first_visit ? 1 : 0;
    // A run that is there sooner has more of its work left. One that only equals the best score
    // takes its place too, so that the search drifts along a plateau.
    const bool is_better = feature.kind != FeatureKind::score
                               ? feature.position < entry->position
                               : feature.score > entry->score ||
                                     (feature.score == entry->score && entry->run != number);
    if (!is_better) continue;
    is_kept = true;
    entry->run = number;
    entry->position = feature.position;
    entry->score = feature.score;
  }
  if (is_kept) kept_bytes_ += kept_.emplace_back(recipe, outcome).bytes();
}

/// The least visited of a few, among which the newer entries are likelier.
Corpus::Entry& Corpus::pick_entry(Rng& rng) {
  constexpr int candidates = 16;
  constexpr std::uint64_t halvings = 6;
  std::span<const std::uint32_t> of_kind;
  while (of_kind.empty()) of_kind = by_kind_[rng.below(feature_kinds)];
  Entry* best = nullptr;
  for (int count = 0; count < candidates; ++count) {
    const std::size_t newest = std::max<std::size_t>(of_kind.size() >> rng.below(halvings), 1);
    Entry& entry = entries_[of_kind[of_kind.size() - 1 - rng.below(newest)]];
    if (best == nullptr || entry.visits < best->visits) best = &entry;
  }
  ++best->visits;
  return *best;
}

Recipe Corpus::vary(Rng& rng) {
  const Entry& entry = pick_entry(rng);
  return kept_[entry.run].vary(entry.position, rng);
}

}  // namespace heddle::detail
