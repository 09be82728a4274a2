#include "runner/in_process_runner.hpp"

#include "faults/injector.hpp"
#include "kernel/no_verdict.hpp"
#include "memory/own_atomics.hpp"

namespace heddle::detail {

RunResult& InProcessRunner::run(const Request& request, const Setup& setup) {
  if (shares_start_up(request)) [[unlikely]] {
    if (const auto* sampled = std::get_if<SampledRun>(&request.choices)) reserve_choices(*sampled);
    return run_after_start_up([&]() -> const Request& { return request; },
                              StartUp::most_shared_steps, setup);
  }
  clear_result();
  std::visit(
      [&](const auto& choices) {
        run_with(choices, {request.detail, request.boot, setup});
      },
      request.choices);
  return *result_;
}

void InProcessRunner::clear_result() {
  std::vector<Choice> spare = std::move(result_->outcome.choices);
  std::vector<Feature> spare_features = std::move(result_->outcome.features);
  result_.emplace().outcome.choices.swap(spare);
  spare_features.clear();
  result_->outcome.features.swap(spare_features);
}

bool InProcessRunner::shares_start_up(const Request& request) const {
  // The power may fail at any step.
  return has_start_up_ && !rules_.recover && request.detail == Detail::choices &&
         (std::holds_alternative<SampledRun>(request.choices) ||
          std::holds_alternative<GuidedRun>(request.choices));
}

RunResult& InProcessRunner::run_after_start_up(const std::function<const Request&()>& settle,
                                               std::uint64_t shared_steps, const Setup& setup) {
  clear_result();
  const SampledRun* sampled = nullptr;
  const GuidedRun* guided = nullptr;
  const auto take_request = [&] {
    const Request& request = settle();
    sampled = std::get_if<SampledRun>(&request.choices);
    guided = std::get_if<GuidedRun>(&request.choices);
    return sampled != nullptr && sampled->may_forget_choices;
  };
  const auto begin_request = [&](std::uint64_t first) {
    if (sampled == nullptr) return begin(*guided, first);
    if (sampled->features_from) features_.observe(*current_run, *sampled->features_from, true);
    return begin(*sampled, first);
  };
  StartUp start_up({take_request, begin_request}, shared_steps);
  execute({&start_up}, {Detail::choices, &first_boot, [&](Execution& run) {
                          start_up.attach_to(run);
                          if (setup) setup(run);
                        }});
  finish_steering();
  result_->outcome.had_no_choice = !start_up.has_handed_over();
  return *result_;
}

bool InProcessRunner::learn_from(const Outcome& outcome) {
  if (!engine_.threads) return false;
  engine_.threads->learn_from(rules_, outcome);
  if (outcome.threads_at_once <= most_threads_) return !outcome.new_frame_kinds.empty();
  most_threads_ = outcome.threads_at_once;
  engine_.stacks.reserve(most_threads_);
  return true;
}

void InProcessRunner::warm_up() {
  Body body = std::exchange(body_, [] {});
  run({ReplayedRun{}});
  body_ = std::move(body);
}

Strategy& InProcessRunner::begin_sampler(const SampledRun& request) {
  switch (request.sampler) {
    case SamplerKind::pct:
      pct_.begin_run(*request.profile);
      return pct_;
    case SamplerKind::pos:
      pos_.begin_run();
      return pos_;
    case SamplerKind::surw:
      surw_.begin_run(*request.profile);
      return surw_;
    case SamplerKind::hold_back:
      hold_back_.begin_run(*request.profile);
      return hold_back_;
    default:
      return random_walk_;
  }
}

Steering InProcessRunner::begin(const SampledRun& request, std::uint64_t first) {
  if (request.pinned != nullptr) pinned_ = std::make_unique<PlannedValues>(request.pinned->picks);
  // A pilot's number is a guess, which knows nothing of the start-up.
  const std::uint64_t expected =
      request.expected_steps - (request.expected_steps > first ? first : 0);
  random_.begin_run(request.seed, expected, pinned_.get());
  random_walk_.begin_run();
  if (request.sampler == SamplerKind::pilot) pilot_ = std::make_unique<Pilot>(random_);
  Strategy* strategy = pilot_ ? pilot_.get() : &begin_sampler(request);
  if (request.changes != nullptr) {
    variation_.begin_run(*strategy, *request.changes, *request.profile);
    strategy = &variation_;
  }
  return {strategy, &random_walk_, std::max(request.random_after, request.random_after + first),
          request.may_forget_choices};
}

Steering InProcessRunner::begin(const GuidedRun& request, std::uint64_t first) {
  // After a start-up, it is shown the first step again.
  const std::uint64_t taken = first != 0 ? first - 1 : 0;
  return {&guided_.emplace(*request.plan, std::max(request.most_steps, first) - taken)};
}

// In a fork, each time that the log grew it would be copied into fresh pages.
void InProcessRunner::reserve_choices(const SampledRun& request) {
  constexpr std::uint64_t most_reserved = 1 << 20;
  result_->outcome.choices.reserve(std::min(2 * request.expected_steps, most_reserved));
}

void InProcessRunner::finish_steering() {
  if (pilot_) result_->profile = std::exchange(pilot_, nullptr)->finish();
  pinned_.reset();
}

void InProcessRunner::run_with(const SampledRun& request, Options options) {
  reserve_choices(request);
  options.features_from = request.features_from;
  execute(begin(request, 0), options);
  finish_steering();
}

void InProcessRunner::run_with(const ReplayedRun& request, Options options) {
  Replayer replayer(request.choices, request.tasks);
  options.expected = request.choices;
  options.variables = request.variables;
  execute({&replayer}, options);
  result_->divergence = replayer.finish(result_->outcome);
}

void InProcessRunner::run_with(const GuidedRun& request, Options options) {
  execute(begin(request, 0), options);
}

void InProcessRunner::run_with(const ExhaustiveRun& request, Options options) {
  PathFollower follower(request.path, request.preemption_bound, request.rng);
  execute({&follower}, {options.detail, options.boot, [&](Execution& run) {
                          follower.observe(run);
                          if (options.setup) options.setup(run);
                        }});
  result_->exploration = follower.finish();
}

void InProcessRunner::execute(const Steering& steering, const Options& options) {
  Execution run(engine_, rules_, steering, result_->outcome);
  run.boot = options.boot;
  FaultInjector faults(run);
  std::unique_ptr<UninstrumentedMemory> memory;
  if (rules_.weak_atomics == WeakAtomics::all && !engine_.threads)
    memory = std::make_unique<UninstrumentedMemory>(run);
  std::unique_ptr<JournalWriter> writer;
  if (options.detail != Detail::choices) {
    writer = std::make_unique<JournalWriter>(run, result_->journal.emplace(),
                                             options.detail == Detail::report, options.expected,
                                             options.variables);
  }
  if (options.features_from) features_.observe(run, *options.features_from, false);
  if (options.setup) options.setup(run);
  run.run(body_);
  Outcome& outcome = result_->outcome;
  if (outcome.ending == Ending::uncontrolled && outcome.message.empty()) [[unlikely]]
    outcome.message = lack_of_memory;
}

}  // namespace heddle::detail
