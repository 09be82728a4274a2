#pragma once

#include <sys/types.h>

#include <memory>
#include <optional>
#include <set>

#include "runner/in_process_runner.hpp"
#include "runner/output_capture.hpp"
#include "runner/process_monitor.hpp"

namespace heddle::detail {

class Channel;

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
class ForkRunner final : public Runner {
 public:
  /// `inner` makes the run in the forked process.
  ForkRunner(InProcessRunner& inner, const ForkOptions& options);
  ForkRunner(const ForkRunner&) = delete;
  ForkRunner& operator=(const ForkRunner&) = delete;
  ~ForkRunner() override;

  /// Throws `std::system_error` if no process can be started.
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
    bool result_is_damaged = false;
    Death death;
    std::vector<Choice> choices;
    std::vector<TaskLabel> tasks;
  };
  class Reporter;

  Attempt attempt(const Request& request, Duties duties);
  [[noreturn]] void run_in_child(const Request& request, Duties duties, Channel& channel);
  bool take_messages(Channel& channel, Attempt& attempt);
  RunResult make_run(const Request& request);
  [[nodiscard]] Outcome outcome_of_death(Attempt attempt) const;
  void add_story(const Request& request, RunResult& result);

  InProcessRunner& inner_;
  ForkOptions options_;
  std::unique_ptr<OutputCapture> output_;
  RunResult result_;
  std::set<Site> sites_;  ///< What `result_` and copies of earlier failures point to.
  pid_t exiting_child_ = 0;
  /// The last run that broke a limit. To replay it, there is no need to wait for that again.
  std::optional<Outcome> over_limit_;
};

}  // namespace heddle::detail
