#include "coverage/recorder.hpp"

#include "kernel/feature_log.hpp"
#include "search/reach_counts.hpp"

namespace heddle::detail {

CoverageRecorder::CoverageRecorder(Execution& run, const Scenario& scenario, void* model)
    : run_(run),
      scenario_(scenario),
      model_(model),
      marked_(mark_of_point(scenario, scenario.points.size())) {
  run.outcome.reach.marks.reserve(marked_.size());
  if (!run.rules.measures_ranges && run.features == nullptr) return;
  gauges_ = gauges_of(*scenario.system);
  run.observers.add(*this);
  if (!run.rules.measures_ranges) return;
  due_.resize(gauges_.size());
  run.outcome.reach.ranges.resize(gauges_.size());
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

void CoverageRecorder::before_step(const TaskState& task, Op /*next*/) {
  measure_those_due();
  // Between operations, a system is in a state that it means to be in.
  if (task.in_interpreter && reads_left_ > 0 && run_.features != nullptr &&
      run_.features->is_open() && !run_.watches.active())
    add_features();
}

void CoverageRecorder::add_features() {
  std::uint64_t all = 0;
  const ObservableSpec* observable = nullptr;
  Value value;
  for (std::size_t index = 0; index < gauges_.size(); ++index) {
    const Gauge& gauge = gauges_[index];
    // Nearly every time is new.
    if (gauge.type->kind == Value::Kind::time || gauge.type->kind == Value::Kind::duration)
      continue;
    if (std::exchange(observable, gauge.observable) != gauge.observable) {
      value = {};
      run_.watches.glance([&] { value = observable->read(model_); });
      reads_left_ -= 1 + std::ssize(value.list()) + std::ssize(value.map());
      if (run_.watches.met_held_lock()) return;
    }
    const std::uint64_t key =
        derive(index, static_cast<std::uint64_t>(gauge.measure(value).value_or(INT64_MIN)));
    run_.features->add(FeatureKind::value, key);
    all += key;
  }
  run_.features->add(FeatureKind::named, all);
}

void CoverageRecorder::measure_all() {
  std::ranges::fill(due_, 0);
  measure_those_due();
}

void CoverageRecorder::measure_those_due() {
  // To read a long list at every step would take the square of its length.
  constexpr std::size_t items_per_step = 64;
  if (due_.empty() || run_.ended() || run_.watches.active()) return;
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
