#include "runner/in_process_runner.hpp"

#include "faults/injector.hpp"
#include "kernel/no_verdict.hpp"
#include "strategies/guided.hpp"

namespace heddle::detail {

RunResult& InProcessRunner::run(const Request& request, const Setup& setup) {
  std::vector<Choice> spare = std::move(result_->outcome.choices);
  result_.emplace().outcome.choices.swap(spare);
  std::visit(
      [&](const auto& choices) {
        run_with(choices, {request.detail, request.boot, setup});
      },
      request.choices);
  return *result_;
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

void InProcessRunner::run_with(const SampledRun& request, Options options) {
  const auto pinned =
      request.pinned != nullptr ? std::make_unique<PlannedValues>(request.pinned->picks) : nullptr;
  random_.begin_run(request.seed, request.expected_steps, pinned.get());
  random_walk_.begin_run();
  // In a fork, each time that the log grew it would be copied into fresh pages.
  constexpr std::uint64_t most_reserved = 1 << 20;
  result_->outcome.choices.reserve(std::min(2 * request.expected_steps, most_reserved));
  const auto sample_with = [&](Strategy& sampler) {
    execute({sampler, &random_walk_, request.random_after, request.may_forget_choices}, options);
  };
  if (request.sampler != SamplerKind::pilot) return sample_with(begin_sampler(request));
  Pilot pilot(random_);
  sample_with(pilot);
  result_->profile = pilot.finish();
}

void InProcessRunner::run_with(const ReplayedRun& request, Options options) {
  Replayer replayer(request.choices, request.tasks);
  options.expected_steps = count_steps(request.choices);
  execute({replayer}, options);
  result_->divergence = replayer.finish(result_->outcome);
}

void InProcessRunner::run_with(const GuidedRun& request, Options options) {
  Guided guided(*request.plan, request.most_steps);
  execute({guided}, options);
}

void InProcessRunner::run_with(const ExhaustiveRun& request, Options options) {
  PathFollower follower(request.path, request.preemption_bound, request.rng);
  execute({follower}, {options.detail, options.boot, [&](Execution& run) {
                         follower.observe(run);
                         if (options.setup) options.setup(run);
                       }});
  result_->exploration = follower.finish();
}

void InProcessRunner::execute(const Steering& steering, const Options& options) {
  Execution run(engine_, rules_, steering, result_->outcome);
  run.boot = options.boot;
  FaultInjector faults(run);
  std::unique_ptr<JournalWriter> writer;
  if (options.detail != Detail::choices) {
    writer = std::make_unique<JournalWriter>(
        run, result_->journal.emplace(), options.detail == Detail::report, options.expected_steps);
  }
  if (options.setup) options.setup(run);
  run.run(body_);
  Outcome& outcome = result_->outcome;
  if (outcome.ending == Ending::uncontrolled && outcome.message.empty()) [[unlikely]]
    outcome.message = lack_of_memory;
}

}  // namespace heddle::detail
