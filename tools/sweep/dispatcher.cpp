#include "sweep/dispatcher.hpp"

#include <algorithm>
#include <utility>

namespace heddle::detail {
namespace {

/// Long enough to make the messages cheap, and short enough to keep the workers even.
constexpr double job_seconds = 0.2;

}  // namespace

Dispatcher::Dispatcher(SweepState& state, std::size_t workers) : sweep_(state), workers_(workers) {
  for (const CaseState& case_state : state.cases) {
    CaseSchedule& schedule = schedules_.emplace_back();
    schedule.unassigned = case_state.open;
    schedule.weighted_seconds = case_state.seconds;
  }
}

bool Dispatcher::has_work(std::size_t index) const {
  const CaseState& case_state = sweep_.cases[index];
  return !sweep_.is_finished(index) && !schedules_[index].trying_saved_failures &&
         (case_state.next < sweep_.own_batches(index) || !schedules_[index].unassigned.empty());
}

std::optional<Job> Dispatcher::next_job(const Job& last) {
  std::optional<std::size_t> best;
  // Onwards from its last case, since a test binary cannot go back without starting again.
  for (std::size_t offset = 0; offset < schedules_.size(); ++offset) {
    const std::size_t index = (last.index + offset) % schedules_.size();
    if (!has_work(index)) continue;
    if (!best || schedules_[index].weighted_seconds < schedules_[*best].weighted_seconds)
      best = index;
    if (sweep_.duration == 0) break;
  }
  return best ? std::optional(job_for(*best, last)) : std::nullopt;
}

Job Dispatcher::job_for(std::size_t index, const Job& last) {
  CaseState& case_state = sweep_.cases[index];
  CaseSchedule& schedule = schedules_[index];
  Job job{.kind = Job::Kind::hints,
          .index = index,
          .name = case_state.info.name,
          .expect_failure = case_state.info.expect_failure,
          .seed = sweep_.seed,
          .run_limit = sweep_.run_limit(index),
          .learning = sweep_.learning_of(index)};
  for (const auto& [cause, finding] : case_state.tally.findings) job.known[cause] = finding.rank;
  schedule.trying_saved_failures = !case_state.hinted;
  if (schedule.trying_saved_failures) return job;

  job.kind = case_state.info.strategy == "exhaustive" ? Job::Kind::exhaustive : Job::Kind::batches;
  const BatchLayout layout = sweep_.layout_of(index);
  const bool by_epoch = job.learning == Learning::by_epoch;
  std::uint64_t& first = job.first_own_batch = case_state.next;
  if (schedule.unassigned.empty()) {
    const std::uint64_t most = layout.stretch_from(first).length;
    job.batches =
        by_epoch ? most
                 : std::clamp<std::uint64_t>(most / (2 * workers_), 1, schedule.batches_at_once);
    case_state.next += job.batches;
    case_state.open[first] = job.batches;
  } else {
    // The rest of the worker's own epoch if that is here, since another would have to catch up.
    auto stretch = schedule.unassigned.lower_bound(last.index == index ? last.first_own_batch : 0);
    if (stretch == schedule.unassigned.end()) stretch = schedule.unassigned.begin();
    std::tie(first, job.batches) = *stretch;
    schedule.unassigned.erase(stretch);
  }
  job.first_batch = layout.stretch_from(first).first_batch;
  job.stride = layout.stretch_from(first).stride;
  if (by_epoch) job.seconds = job_seconds;
  if (sweep_.duration != 0) {
    const double fair_share = sweep_.duration * static_cast<double>(workers_) /
                              static_cast<double>(4 * schedules_.size());
    job.seconds = std::max(std::min({fair_share, 1.0, sweep_.duration - sweep_.elapsed}), 1e-3);
    // The rest of a batch that is cut short is never run, which matters if the runs are counted.
    job.most_seconds =
        sweep_.runs == 0 ? job.seconds : std::max(sweep_.duration - sweep_.elapsed, 1e-3);
    // In advance, so that the other workers look elsewhere.
    schedule.weighted_seconds += job.seconds;
  }
  return job;
}

bool Dispatcher::shows_new_behaviour(CaseSchedule& schedule, const Answer& answer) {
  bool any = false;
  schedule.behaviours.resize(answer.behaviours.empty() ? schedule.behaviours.size()
                                                       : UINT16_MAX + 1);
  for (const std::uint16_t behaviour : answer.behaviours) {
    any |= !schedule.behaviours[behaviour];
    schedule.behaviours[behaviour] = true;
  }
  return any;
}

std::vector<Finding*> Dispatcher::record_answer(const Job& job, Answer answer, double seconds) {
  CaseState& case_state = sweep_.cases[job.index];
  CaseSchedule& schedule = schedules_[job.index];
  Tally& tally = case_state.tally;
  const bool new_behaviour = shows_new_behaviour(schedule, answer);
  const std::pair before{tally.findings.size(), tally.distinct_runs()};
  const std::uint64_t runs = answer.tally.runs;
  const bool mostly_distinct = answer.tally.distinct_runs() > runs / 2;
  tally.add(std::move(answer.tally));
  case_state.seconds += seconds;
  case_state.hinted = true;
  schedule.trying_saved_failures = false;

  if (job.kind != Job::Kind::hints) {
    const std::uint64_t first = job.first_own_batch;
    case_state.open.erase(first);
    if (const std::uint64_t rest = job.batches - std::min(answer.batches, job.batches); rest != 0)
      schedule.unassigned[first + answer.batches] = case_state.open[first + answer.batches] = rest;
    const double fit = static_cast<double>(answer.batches) * job_seconds / std::max(seconds, 1e-6);
    schedule.batches_at_once = static_cast<std::uint64_t>(
        std::clamp(fit, 1.0, 4.0 * static_cast<double>(schedule.batches_at_once)));

    const bool new_schedules = tally.distinct_runs() > before.second + runs / 100 ||
                               (mostly_distinct && tally.distinct_runs() > tally.runs / 2);
    schedule.weight = new_behaviour || tally.findings.size() > before.first
                          ? 1
                          : std::min(2 * schedule.weight, new_schedules ? 8.0 : 256.0);
    if (schedule.weight > 1 && !new_schedules) schedule.weight = std::max(schedule.weight, 16.0);
    schedule.weighted_seconds += seconds * schedule.weight - job.seconds;
  }

  std::vector<Finding*> unsaved;
  for (auto& [cause, finding] : tally.findings) {
    if (!finding.content.empty()) unsaved.push_back(&finding);
  }
  return unsaved;
}

}  // namespace heddle::detail
