#pragma once

#include <functional>
#include <optional>

#include "kernel/execution.hpp"
#include "kernel/feature_log.hpp"
#include "runner/runner.hpp"
#include "strategies/guided.hpp"
#include "strategies/hold_back.hpp"
#include "strategies/pct.hpp"
#include "strategies/pos.hpp"
#include "strategies/random_walk.hpp"
#include "strategies/start_up.hpp"
#include "strategies/surw.hpp"

namespace heddle::detail {

/// Runs a body on the OS thread that made the runner.
class InProcessRunner final : public Runner {
 public:
  /// Called for a run that is about to begin, so that the caller can add observers to it.
  using Setup = std::function<void(Execution&)>;

  InProcessRunner(Body body, Rules rules, EngineOptions options = {})
      : body_(std::move(body)),
        rules_(std::move(rules)),
        engine_(rules_.stack_size, std::move(options)) {}

  RunResult& run(const Request& request) override { return run(request, {}); }
  RunResult& run(const Request& request, const Setup& setup);
  Rules& rules() override { return rules_; }

  /// From now on the body is a whole program, whose sampled and guided runs begin with `StartUp`.
  void begin_runs_with_start_up() { has_start_up_ = true; }
  /// Whether the run's start-up is the same as that of every other for which this is true.
  [[nodiscard]] bool shares_start_up(const Request& request) const;
  /// Begins such a run without knowing which. It asks `settle` when that starts to matter, or after
  /// `shared_steps`.
  RunResult& run_after_start_up(const std::function<const Request&()>& settle,
                                std::uint64_t shared_steps, const Setup& setup);

  /// Takes over what a run in another process has looked up or made, so that later ones need not.
  /// True if there was something new.
  bool learn_from(const Outcome& outcome);
  /// Runs an empty body, which makes the stacks and all else that the first run would have to.
  void warm_up();
  /// Null unless plain threads are simulated.
  [[nodiscard]] ThreadRuntime* threads() const { return engine_.threads.get(); }

 private:
  /// The parts of a request that do not depend on who makes the choices.
  struct Options {
    Detail detail;
    const Boot* boot;
    const Setup& setup;
    VariableFinder* variables = nullptr;
    std::span<const Choice> expected{};
    std::optional<std::uint32_t> features_from{};
  };

  void clear_result();
  /// Each gives the steering from the step `first` on.
  Steering begin(const SampledRun& request, std::uint64_t first);
  Steering begin(const GuidedRun& request, std::uint64_t first);
  void reserve_choices(const SampledRun& request);
  void finish_steering();

  void run_with(const SampledRun& request, Options options);
  void run_with(const ReplayedRun& request, Options options);
  void run_with(const GuidedRun& request, Options options);
  void run_with(const ExhaustiveRun& request, Options options);
  Strategy& begin_sampler(const SampledRun& request);
  void execute(const Steering& steering, const Options& options);

  Body body_;
  Rules rules_;
  Engine engine_;
  std::optional<RunResult> result_{std::in_place};
  bool has_start_up_ = false;
  std::uint32_t most_threads_ = 0;

  // These last for one run.
  std::unique_ptr<PlannedValues> pinned_;
  std::unique_ptr<Pilot> pilot_;
  std::optional<Guided> guided_;

  // The samplers last from run to run for the sake of their memory.
  RandomChoices random_;
  RandomWalk random_walk_{random_};
  Pct pct_{random_};
  Pos pos_{random_};
  Surw surw_{random_};
  HoldBack hold_back_{random_};
  Variation variation_{random_};
  FeatureLog features_;
};

}  // namespace heddle::detail
