#include "sweep/progress.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "render/words.hpp"

namespace heddle::detail {
namespace {

double share_done(const SweepState& state) {
  double done = 0;
  double all = 0;
  for (std::size_t index = 0; index < state.cases.size(); ++index) {
    const auto batches = static_cast<double>(state.own_batches(index));
    all += batches;
    done += state.is_finished(index) ? batches : static_cast<double>(state.cases[index].next);
    for (const auto& [first, length] : state.cases[index].open) done -= static_cast<double>(length);
  }
  return std::clamp(
      std::max(done / std::max(all, 1.0), state.duration != 0 ? state.elapsed / state.duration : 0),
      0.0, 1.0);
}

}  // namespace

void show_progress(ProgressBar& bar, const SweepState& state) {
  if (!bar.is_due(state.elapsed)) return;
  std::uint64_t runs = 0;
  std::uint64_t findings = 0;
  for (const CaseState& case_state : state.cases) {
    runs += case_state.tally.runs;
    findings += case_state.tally.findings.size();
  }
  bar.show(state.elapsed, share_done(state),
           fmt::format("{}, {}", counted(runs, "run"), counted(findings, "finding")),
           findings != 0);
}

}  // namespace heddle::detail
