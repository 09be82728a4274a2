#include "sweep/job.hpp"

#include <bit>
#include <chrono>
#include <functional>

#include "check/saved_traces.hpp"
#include "check/warnings.hpp"
#include "kernel/no_verdict.hpp"
#include "record/record.hpp"
#include "render/text.hpp"
#include "search/search.hpp"
#include "sweep/cause.hpp"

namespace heddle::detail {
namespace {

/// The best run so far of those that fail one way.
struct Candidate {
  Outcome outcome{};
  Rules rules{};  ///< With what had been learnt by then.
  Rank rank{true, UINT64_MAX, UINT64_MAX};
  std::uint64_t count = 0;
};

class JobRunner {
 public:
  JobRunner(const Job& job, const Subject& subject, const Options& options, Symbolizer& symbolizer,
            Learnt& learnt)
      : job_(job),
        subject_(subject),
        runner_(subject.runner),
        options_(options),
        symbolizer_(symbolizer),
        learnt_(learnt) {}

  Answer run() {
    if (job_.kind == Job::Kind::hints) {
      for (const Outcome& failure : retry_saved_failures(subject_, options_, true, answer_.errors))
        note_failure(failure, 0);
    } else if (job_.kind == Job::Kind::exhaustive) {
      exhaust();
    } else {
      run_batches();
    }
    find_causes();
    for (auto& [cause, candidate] : by_cause_) conclude(cause, candidate);
    runner_.rules() = original_rules_;
    tally_.warnings = instrumentation_warnings(subject_.origin);
    if (tally_.exhausted) tally_.assumes = exhaustive_assumptions(original_rules_);
    return std::move(answer_);
  }

 private:
  [[nodiscard]] double seconds_taken() const {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - began_).count();
  }
  /// A limit of 0 is none.
  [[nodiscard]] bool has_taken(double seconds) const {
    return seconds != 0 && seconds_taken() > seconds;
  }

  /// Some always are, since shards may be merged into a report of coverage that they did not ask
  /// for.
  [[nodiscard]] std::uint64_t measured_runs() const {
    return subject_.measures_ranges ? UINT64_MAX : 1;
  }

  void run_batches() {
    if (job_.learning == Learning::by_epoch && !catch_up()) return;
    // A job that took long to catch up goes on for as long again, or a worker that often retires
    // would do little else.
    const double least_seconds = 2 * seconds_taken();
    while (answer_.batches < job_.batches && tally_.inconclusive.empty()) {
      const bool is_whole = run_batch(job_.first_batch + answer_.batches++ * job_.stride, tally_,
                                      std::bind_front(&JobRunner::count, this));
      find_causes();
      if (has_taken(job_.most_seconds)) break;
      if ((!is_whole || has_taken(job_.seconds)) && seconds_taken() >= least_seconds) break;
    }
  }

  /// Repeats the earlier batches of the epoch, as far as this worker has not made them itself.
  /// False if the time is up first.
  bool catch_up() {
    const std::uint64_t first = Epoch::of_batch(job_.first_batch).first_batch;
    if (learnt_.next_batch < first || learnt_.next_batch > job_.first_batch)
      learnt_.next_batch = first;
    while (learnt_.next_batch < job_.first_batch) {
      RunCounts counted_before;
      run_batch(learnt_.next_batch, counted_before, [](const Outcome&, auto, auto) {});
      if (has_taken(job_.most_seconds)) return false;
    }
    return true;
  }

  /// False if the rest of it is left out.
  template <class Count>
  bool run_batch(std::uint64_t batch, RunCounts& counts, Count count_run) {
    // Only a corpus may tie a batch to the ones before it.
    runner_.rules() = original_rules_;
    if (job_.learning == Learning::by_worker ||
        (job_.learning == Learning::by_epoch && Epoch::of_batch(batch).first_batch != batch))
      runner_.rules().extra_steps.add(learnt_.extra_steps);
    const std::uint64_t first = batch * batch_size;
    const SearchPlan plan{.strategy = options_.strategy,
                          .seed = job_.seed,
                          .runs = std::min(batch_size, job_.run_limit - first),
                          .checks_determinism = true,
                          .first_index = first,
                          .measured_runs = measured_runs(),
                          .learning = job_.learning,
                          .corpus = &learnt_.corpus};
    bool is_whole = true;
    search(runner_, plan, counts,
           [&](const Outcome& outcome, std::uint64_t digest, std::uint64_t run) {
             count_run(outcome, digest, run);
             is_whole =
                 !(outcome.failed() && is_slow_to_repeat(outcome)) && !has_taken(job_.most_seconds);
             return is_whole;
           });
    learnt_.extra_steps = runner_.rules().extra_steps;
    learnt_.next_batch = batch + 1;
    return is_whole;
  }

  void exhaust() {
    const SearchResult found =
        search(runner_, {"exhaustive", job_.seed, job_.run_limit, options_.preemption_bound, true,
                         std::nullopt, measured_runs()});
    static_cast<RunCounts&>(tally_) = static_cast<const RunCounts&>(found);
    // No two of its runs are the same, so any distinct values will do.
    for (std::uint64_t run = 0; run < found.runs; ++run) tally_.add_to_sketch(derive(0, run));
    answer_.batches = 1;
    if (found.failure) note_failure(*found.failure, found.runs);
  }

  void count(const Outcome& outcome, std::uint64_t digest, std::uint64_t run) {
    tally_.add_to_sketch(digest);
    tally_.last_run = run;
    note_behaviours(outcome, run);
    if (outcome.failed()) note_failure(outcome, run);
  }

  /// A behaviour is one kind of step or choice that follows another, in the same task or not. So
  /// is a feature of a kind that does not come in endless variety.
  void note_behaviours(const Outcome& outcome, std::uint64_t run) {
    const auto note = [&](std::uint64_t key) {
      const auto behaviour = static_cast<std::uint32_t>(key * golden_gamma >> 44);
      if (behaviours_[behaviour]) return;
      behaviours_[behaviour] = true;
      tally_.add_behaviour(behaviour, run);
      if (job_.most_seconds != 0)
        answer_.behaviours.push_back(static_cast<std::uint16_t>(behaviour));
    };
    for (const Feature& feature : outcome.features) {
      if (feature.kind == FeatureKind::order || feature.kind == FeatureKind::code ||
          feature.kind == FeatureKind::named)
        note(feature.key);
    }
    std::uint64_t before = 0;
    for (const Choice& choice : outcome.choices) {
      const std::uint64_t kind = static_cast<std::uint64_t>(choice.op) << 24 |
                                 static_cast<std::uint64_t>(choice.kind) << 16 |
                                 std::uint64_t{choice.fault_tag} << 8 |
                                 static_cast<std::uint64_t>(std::bit_width(choice.value));
      note(before << 34 | kind << 2 | static_cast<std::uint64_t>(choice.how));
      before = kind;
    }
  }

  void note_failure(const Outcome& failure, std::uint64_t run) {
    answer_.retires |= failure.property == "hang" || failure.property == "crash";
    if (failure.property == job_.expect_failure) {
      tally_.add_expected_failures(1, failure.message);
      return;
    }
    Candidate& candidate = by_symptom_[symptom_of(failure)];
    candidate.count += run != 0 ? 1 : 0;
    if (const Rank rank{run == 0, failure.steps, run}; rank < candidate.rank)
      candidate = {failure, runner_.rules(), rank, candidate.count};
  }

  /// "" if the failure does not happen again.
  std::string cause_behind(const Outcome& failure) {
    // These two take long to replay, and where they are stopped says little.
    if (failure.property == "step_limit" || failure.property == "hang") return failure.property;
    if (is_too_long_to_trace(failure)) return failure.property;
    const Recording again = record(runner_, failure.choices, failure.tasks, symbolizer_);
    return again.divergence || again.trace.property != failure.property ? ""
                                                                        : cause_of(again.trace);
  }

  void find_causes() {
    for (auto& [symptom, candidate] : std::exchange(by_symptom_, {})) {
      runner_.rules() = candidate.rules;
      const std::string cause = cause_behind(candidate.outcome);
      if (cause.empty()) {
        tally_.inconclusive = unrepeatable;
        continue;
      }
      Candidate& best = by_cause_[cause];
      candidate.count = best.count += candidate.count;
      if (candidate.rank < best.rank) best = std::move(candidate);
    }
  }

  void conclude(const std::string& cause, const Candidate& candidate) {
    Finding finding{candidate.count};
    const auto known = job_.known.find(cause);
    if (known == job_.known.end() || candidate.rank < known->second) {
      runner_.rules() = candidate.rules;
      std::optional<Trace> trace =
          explain(subject_, candidate.outcome, options_.shrink_runs,
                  [&](const Outcome& simpler) { return cause_behind(simpler) == cause; });
      if (!trace) {
        tally_.inconclusive = unrepeatable;
        return;
      }
      trace->strategy = options_.strategy;
      trace->seed = job_.seed;
      trace->run = std::get<2>(candidate.rank);
      finding = {candidate.count,
                 candidate.rank,
                 trace->property,
                 full_message(*trace),
                 render_story(*trace, {}),
                 trace->steps(),
                 count_preemptions(trace->choices),
                 trace_file_name(*trace),
                 serialize(*trace)};
      if (is_too_long_to_trace(candidate.outcome)) {
        finding.steps = candidate.outcome.steps;
        finding.file = finding.content = "";
      }
    }
    tally_.findings[cause] = std::move(finding);
  }

  const Job& job_;
  const Subject& subject_;
  Runner& runner_;
  const Options& options_;
  Symbolizer& symbolizer_;
  Learnt& learnt_;
  const Rules original_rules_ = runner_.rules();
  const std::chrono::steady_clock::time_point began_ = std::chrono::steady_clock::now();
  Answer answer_;
  Tally& tally_ = answer_.tally;
  std::map<std::string, Candidate> by_symptom_;  ///< Of one batch.
  std::map<std::string, Candidate> by_cause_;
  std::vector<bool> behaviours_ = std::vector<bool>(Tally::behaviours);
};

}  // namespace

Answer do_job(const Job& job, const Subject& subject, const Options& options,
              Symbolizer& symbolizer, Learnt& learnt) {
  try {
    return JobRunner(job, subject, options, symbolizer, learnt).run();
  } catch (const std::bad_alloc&) {
    Answer answer;
    answer.tally.inconclusive = lack_of_memory;
    answer.retires = true;
    return answer;
  }
}

}  // namespace heddle::detail
