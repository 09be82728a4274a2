#include "shrink/fewer_faults.hpp"

#include <algorithm>
#include <bit>

#include "shrink/fault_script.hpp"

namespace heddle::detail {
namespace {

/// Cuts strikes out of the simplest failure, and keeps its script up to date.
class FaultCutter {
 public:
  explicit FaultCutter(Simplest& simplest) : simplest_(simplest), script_(simplest.outcome()) {}

  void cut_kinds() {
    std::vector<Pick> kinds;
    for (const Pick& strike : script_.strikes()) {
      const auto is_like = [&](const Pick& other) {
        return other.kind == strike.kind && other.fault == strike.fault;
      };
      if (std::ranges::none_of(kinds, is_like)) kinds.push_back(strike);
    }
    if (kinds.size() < 2 || kinds.size() == faults()) return;
    for (const Pick& kind : kinds) attempt([&](FaultScript& script) { script.cut_all_like(kind); });
  }

  /// From the end, since a cut leaves all that comes before it as it was.
  void cut_blocks(std::size_t size) {
    for (std::size_t end = faults(); end != 0 && simplest_.has_budget();) {
      const std::size_t first = end - std::min(size, end);
      const auto cut = [&](bool closes_gap) {
        return attempt([&](FaultScript& script) { script.cut(first, end - first, closes_gap); });
      };
      if (!cut(false) && end < faults()) cut(true);
      end = std::min(first, faults());
    }
  }

  [[nodiscard]] std::size_t faults() const { return simplest_.cost().faults; }

 private:
  template <class Edit>
  bool attempt(Edit edit) {
    if (!simplest_.has_budget()) return false;
    FaultScript edited = script_;
    edit(edited);
    if (!simplest_.attempt(edited.plan())) return false;
    script_ = FaultScript(simplest_.outcome());
    return true;
  }

  Simplest& simplest_;
  FaultScript script_;
};

}  // namespace

void cut_faults(Simplest& simplest) {
  if (simplest.cost().faults == 0 || !simplest.has_budget()) return;
  FaultCutter cutter(simplest);
  cutter.cut_blocks(cutter.faults());
  cutter.cut_kinds();
  for (std::size_t size = std::bit_ceil(cutter.faults()) / 2; size != 0; size /= 2)
    cutter.cut_blocks(size);
  // One cut can make another possible.
  for (std::size_t before = SIZE_MAX; cutter.faults() < before;) {
    before = cutter.faults();
    cutter.cut_blocks(1);
  }
}

bool trade_faults(Simplest& simplest, std::uint64_t most_tries) {
  // The other passes are enough to shorten a run with fewer opportunities than this.
  constexpr std::uint64_t long_run = 64;
  const Cost& least = simplest.cost();
  if (least.faults == 0 || most_tries == 0) return true;
  Rng rng(simplest.runs_left());
  FaultScript here(simplest.outcome());
  std::uint64_t opportunities = here.count_opportunities();
  const auto patience = [&] {
    // With one fault, only steps are left to gain, which are worth less.
    const std::uint64_t for_each = least.faults > 1 ? 10 : opportunities >= long_run ? 3 : 0;
    return least.faults == 0 ? 0 : std::min(for_each * opportunities, most_tries);
  };
  for (std::uint64_t tries = 0; tries < patience(); ++tries) {
    if (!simplest.has_budget()) return false;
    FaultScript varied = here;
    varied.vary(rng);
    const Outcome* failure = simplest.failure_of(varied.plan());
    if (failure == nullptr || failure->losses > least.losses) continue;
    FaultScript there(*failure);
    const std::uint64_t faults = there.strikes().size();
    const bool is_shorter = opportunities >= long_run && failure->steps < least.steps / 16 * 15;
    if (faults < least.faults || (faults == least.faults && is_shorter)) {
      if (!simplest.start_from(*failure)) continue;
      cut_faults(simplest);
      here = FaultScript(simplest.outcome());
      opportunities = here.count_opportunities();
      tries = 0;
    } else if (faults == least.faults && failure->steps <= least.steps + least.steps / 2) {
      here = std::move(there);
    }
  }
  return true;
}

}  // namespace heddle::detail
