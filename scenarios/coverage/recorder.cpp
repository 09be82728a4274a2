#include "coverage/recorder.hpp"

#include "search/reach_counts.hpp"

namespace heddle::detail {

CoverageRecorder::CoverageRecorder(Execution& run, const Scenario& scenario, void* model)
    : run_(run),
      scenario_(scenario),
      model_(model),
      marked_(mark_of_point(scenario, scenario.points.size())) {
  run.outcome.reach.marks.reserve(marked_.size());
  if (!run.rules.measures_ranges) return;
  gauges_ = gauges_of(*scenario.system);
  due_.resize(gauges_.size());
  run.outcome.reach.ranges.resize(gauges_.size());
  run.observers.add(*this);
}

void CoverageRecorder::mark(std::size_t number) {
  if (marked_[number] || run_.ended()) return;
  marked_[number] = true;
  run_.outcome.reach.marks.push_back(static_cast<std::uint32_t>(number));
}

void CoverageRecorder::threw(const OperationSpec& operation, const std::string& error) {
  auto& errors = run_.outcome.reach.errors;
  const std::pair entry(mark_of(operation), error);
  if (std::ranges::count(errors, entry.first, [](const auto& known) { return known.first; }) <
          std::ptrdiff_t{ReachCounts::most_errors} &&
      std::ranges::count(errors, entry) == 0)
    errors.push_back(entry);
}

void CoverageRecorder::measure_all() {
  std::ranges::fill(due_, 0);
  measure_those_due();
}

void CoverageRecorder::measure_those_due() {
  // To read a long list at every step would take the square of its length.
  constexpr std::size_t items_per_step = 64;
  if (run_.ended() || run_.watches.active()) return;
  for (std::size_t first = 0, end = 0; first < gauges_.size(); first = end) {
    const ObservableSpec* observable = gauges_[first].observable;
    while (end < gauges_.size() && gauges_[end].observable == observable) ++end;
    if (due_[first] > run_.steps()) continue;
    Value value;
    run_.watches.glance([&] { value = observable->read(model_); });
    due_[first] = run_.steps() + (value.list().size() + value.map().size()) / items_per_step;
    for (std::size_t index = first; index < end && !run_.watches.met_held_lock(); ++index) {
      if (const auto number = gauges_[index].measure(value))
        run_.outcome.reach.ranges[index].add({*number, *number});
    }
  }
}

}  // namespace heddle::detail
