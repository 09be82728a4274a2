#pragma once

#include <sys/types.h>

#include <memory>
#include <optional>
#include <set>

#include "runner/channel.hpp"
#include "runner/in_process_runner.hpp"
#include "runner/output_capture.hpp"
#include "runner/process_monitor.hpp"

namespace heddle::detail {

struct ForkOptions {
  ProcessLimits limits{};
  /// The body is a whole program, which ends by calling `exit`. What it prints is kept for a
  /// report, and otherwise thrown away.
  bool whole_program = false;
  /// A run is likely to break a limit, so every run sends its choices.
  bool expects_hang = false;
};

/// Makes each run in a process of its own, which gets a copy of this one and sends back a result.
/// Whatever a run does to its process costs that run alone.
///
/// A run that ends without a result is made again, now sending each choice as it is made. If it
/// dies again, those choices are its outcome, so it shrinks and replays like any other failure.
/// A kill that may have come from outside must happen twice at the same choice to count.
class ForkRunner final : public Runner {
 public:
  /// `inner` makes the run in the forked process.
  ForkRunner(InProcessRunner& inner, const ForkOptions& options);
  ForkRunner(const ForkRunner&) = delete;
  ForkRunner& operator=(const ForkRunner&) = delete;
  ~ForkRunner() override;

  RunResult& run(const Request& request) override;
  Rules& rules() override { return inner_.rules(); }

 private:
  /// What a forked run does besides running.
  struct Duties {
    bool sends_choices = false;
    /// If not 0, it fails itself once it has made so many choices.
    std::uint64_t stops_after = 0;
  };
  /// What came of one fork: a result, or else a death and the choices that were sent before it.
  struct Attempt {
    std::optional<RunResult> result;
    std::optional<Death> death;
    std::vector<Choice> choices;
    std::vector<TaskLabel> tasks;
    std::uint64_t steps = 0;  ///< As of the last heartbeat.
  };
  /// A run that broke a limit. To replay it, there is no need to wait for that again.
  struct SlowFailure {
    Outcome outcome;
    ExtraSteps extra_steps;  ///< The part of the rules that a search changes.
  };
  class Reporter;

  RunResult make_run(const Request& request);
  [[nodiscard]] const Outcome* recall_slow_failure(const Request& request);
  Attempt attempt_until_sure(const Request& request);
  Attempt attempt(const Request& request, Duties duties);
  Attempt follow(pid_t child, Channel& channel, Detail detail);
  void take_message(const Channel::Message& message, const ProcessMonitor& monitor,
                    Attempt& attempt);
  [[noreturn]] void run_in_child(const Request& request, Duties duties, Channel& channel);
  [[nodiscard]] Outcome outcome_of_death(Attempt attempt) const;
  void add_story(const Request& request, RunResult& result);

  InProcessRunner& inner_;
  const ForkOptions options_;
  /// Until it sends its choices, a slow run cannot be told from one that hangs. So once one run has
  /// been silent for too long, all send them.
  bool always_sends_choices_;
  std::unique_ptr<OutputCapture> output_;
  RunResult result_;
  std::set<Site> sites_;  ///< What `result_` and copies of earlier failures point to.
  pid_t exiting_child_ = 0;
  std::optional<SlowFailure> last_slow_failure_;
};

}  // namespace heddle::detail
