#include "sweep/dispatcher.hpp"

#include <algorithm>
#include <utility>

namespace heddle::detail {
namespace {

/// Long enough to make the messages cheap, and short enough to keep the workers even.
constexpr double job_seconds = 0.2;

}  // namespace

Dispatcher::Dispatcher(Ledger& ledger, std::size_t workers) : ledger_(ledger), workers_(workers) {
  for (const Account& account : ledger.accounts) {
    Case& state = cases_.emplace_back();
    state.returned = account.open;
    state.charged = account.seconds;
  }
}

bool Dispatcher::has_work(std::size_t index) const {
  const Account& account = ledger_.accounts[index];
  return !ledger_.is_finished(index) && !cases_[index].hinting &&
         (account.next < ledger_.own_batches(index) || !cases_[index].returned.empty());
}

std::optional<Job> Dispatcher::next_job(std::size_t last) {
  std::optional<std::size_t> best;
  // Onwards from its last case, since a test binary cannot go back without starting again.
  for (std::size_t offset = 0; offset < cases_.size(); ++offset) {
    const std::size_t index = (last + offset) % cases_.size();
    if (!has_work(index)) continue;
    if (!best || cases_[index].charged < cases_[*best].charged) best = index;
    if (ledger_.duration == 0) break;
  }
  return best ? std::optional(job_for(*best)) : std::nullopt;
}

Job Dispatcher::job_for(std::size_t index) {
  Account& account = ledger_.accounts[index];
  Case& state = cases_[index];
  Job job{.kind = Job::Kind::hints,
          .index = index,
          .name = account.info.name,
          .expect_failure = account.info.expect_failure,
          .seed = ledger_.seed,
          .stride = ledger_.shards,
          .run_limit = ledger_.run_limit(index)};
  for (const auto& [cause, finding] : account.tally.findings) job.known[cause] = finding.rank;
  state.hinting = !account.hinted;
  if (state.hinting) return job;

  job.kind = account.info.strategy == "exhaustive" ? Job::Kind::exhaustive : Job::Kind::batches;
  std::uint64_t first = account.next;
  if (state.returned.empty()) {
    const std::uint64_t left = ledger_.own_batches(index) - first;
    job.batches = std::clamp<std::uint64_t>(left / (2 * workers_), 1, state.batches_at_once);
    account.next += job.batches;
    account.open[first] = job.batches;
  } else {
    const auto stretch = state.returned.extract(state.returned.begin());
    first = stretch.key();
    job.batches = stretch.mapped();
  }
  job.first_batch = first * job.stride + ledger_.first_batch(index);
  if (ledger_.duration != 0) {
    const double fair_share =
        ledger_.duration * static_cast<double>(workers_) / static_cast<double>(4 * cases_.size());
    job.seconds = std::max(std::min({fair_share, 1.0, ledger_.duration - ledger_.elapsed}), 1e-3);
    // The rest of a batch that is cut short is never run, which matters if the runs are counted.
    job.most_seconds =
        ledger_.runs == 0 ? job.seconds : std::max(ledger_.duration - ledger_.elapsed, 1e-3);
    // In advance, so that the other workers look elsewhere.
    state.charged += job.seconds;
  }
  return job;
}

bool Dispatcher::shows_new_behaviour(Case& state, const Answer& answer) {
  bool any = false;
  state.behaviours.resize(answer.behaviours.empty() ? state.behaviours.size() : UINT16_MAX + 1);
  for (const std::uint16_t behaviour : answer.behaviours) {
    any |= !state.behaviours[behaviour];
    state.behaviours[behaviour] = true;
  }
  return any;
}

std::vector<Finding*> Dispatcher::book(const Job& job, Answer answer, double seconds) {
  Account& account = ledger_.accounts[job.index];
  Case& state = cases_[job.index];
  Tally& tally = account.tally;
  const bool new_behaviour = shows_new_behaviour(state, answer);
  const std::pair before{tally.findings.size(), tally.distinct_runs()};
  const std::uint64_t runs = answer.tally.runs;
  const bool mostly_distinct = answer.tally.distinct_runs() > runs / 2;
  tally.add(std::move(answer.tally));
  account.seconds += seconds;
  account.hinted = true;
  state.hinting = false;

  if (job.kind != Job::Kind::hints) {
    const std::uint64_t first = job.first_batch / job.stride;
    account.open.erase(first);
    if (const std::uint64_t rest = job.batches - std::min(answer.batches, job.batches); rest != 0)
      state.returned[first + answer.batches] = account.open[first + answer.batches] = rest;
    const double fit = static_cast<double>(answer.batches) * job_seconds / std::max(seconds, 1e-6);
    state.batches_at_once = static_cast<std::uint64_t>(
        std::clamp(fit, 1.0, 4.0 * static_cast<double>(state.batches_at_once)));

    const bool new_schedules = tally.distinct_runs() > before.second + runs / 100 ||
                               (mostly_distinct && tally.distinct_runs() > tally.runs / 2);
    state.price = new_behaviour || tally.findings.size() > before.first
                      ? 1
                      : std::min(2 * state.price, new_schedules ? 8.0 : 256.0);
    if (state.price > 1 && !new_schedules) state.price = std::max(state.price, 16.0);
    state.charged += seconds * state.price - job.seconds;
  }

  std::vector<Finding*> unsaved;
  for (auto& [cause, finding] : tally.findings) {
    if (!finding.content.empty()) unsaved.push_back(&finding);
  }
  return unsaved;
}

}  // namespace heddle::detail
