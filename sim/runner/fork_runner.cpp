#include "runner/fork_runner.hpp"

#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdio>
#include <system_error>

#include "kernel/failure.hpp"
#include "runner/channel.hpp"
#include "runner/encoding.hpp"

namespace heddle::detail {
namespace {

pid_t fork_process([[maybe_unused]] bool whole_program) {
#if __GLIBC_PREREQ(2, 34)
  // Before a program's `main`, the other threads only ever sleep, so no lock needs looking after.
  if (whole_program) return _Fork();
#endif
  return fork();
}

}  // namespace

/// Tells the parent how a forked run is getting on.
class ForkRunner::Reporter final : public StepObserver {
 public:
  Reporter(Channel& channel, Duties duties) : channel_(channel), duties_(duties) {}

  void observe(Execution& run) {
    const bool follows_choices = duties_.sends_choices || duties_.stops_after != 0;
    run.observers.add(*this, follows_choices ? Interest::everything : Interest::checkpoints);
  }

 private:
  void on_checkpoint() override { channel_.send(Channel::Kind::heartbeat); }
  void on_spawn(const TaskState& task) override {
    channel_.send(Channel::Kind::task, encode_task({task.name, task.key}));
  }
  void on_choice(const Choice& choice) override {
    channel_.send(Channel::Kind::choice, encode_choice(choice));
    if (++choices_ == duties_.stops_after) crash(*current_run, "crash", "");
  }

  Channel& channel_;
  Duties duties_;
  std::uint64_t choices_ = 0;
};

ForkRunner::ForkRunner(InProcessRunner& inner, const ForkOptions& options)
    : inner_(inner),
      options_(options),
      output_(options.whole_program ? std::make_unique<OutputCapture>() : nullptr) {
  inner_.warm_up();
}

ForkRunner::~ForkRunner() {
  if (exiting_child_ != 0) reap(exiting_child_);
}

RunResult& ForkRunner::run(const Request& request) {
  result_ = make_run(request);
  if (ThreadRuntime* threads = inner_.threads()) threads->learn_from(rules(), result_.outcome);
  return result_;
}

RunResult ForkRunner::make_run(const Request& request) {
  RunResult result;
  const auto* replayed = std::get_if<ReplayedRun>(&request.choices);
  if (over_limit_ && replayed != nullptr &&
      std::ranges::equal(replayed->choices, over_limit_->choices)) {
    result.outcome = *over_limit_;
  } else {
    // The second attempt also shows that the first was not killed from outside.
    Attempt last = attempt(request, {.sends_choices = options_.expects_hang});
    if (!last.result && !(options_.expects_hang && last.death.over_limit)) {
      // Until it sends its choices, a slow run cannot be told from one that hangs.
      options_.expects_hang |= last.death.over_limit;
      last = attempt(request, {.sends_choices = true});
    }
    if (last.result) return std::move(*last.result);
    result.outcome = outcome_of_death(std::move(last));
    if (output_ && request.detail == Detail::report) result.outcome.output = output_->text();
    if (result.outcome.over_limit) over_limit_ = result.outcome;
  }
  if (request.detail != Detail::choices) add_story(request, result);
  return result;
}

Outcome ForkRunner::outcome_of_death(Attempt attempt) const {
  const Death& death = attempt.death;
  Outcome outcome;
  outcome.cut_short = true;
  outcome.ending = Ending::uncontrolled;
  outcome.message = "the process " + death.cause;
  if (attempt.choices.empty() || !fits_tasks(attempt.choices, attempt.tasks.size())) {
    outcome.message += ", and no run could be blamed";
    return outcome;
  }
  if (options_.whole_program && death.exit_status == 0) {
    outcome.message = "a run left heddle's control, by exec or a raw system call";
  } else {
    outcome.ending = Ending::failed;
    outcome.property = death.property;
  }
  outcome.over_limit = death.over_limit;
  outcome.steps = count_steps(attempt.choices);
  outcome.choices = std::move(attempt.choices);
  outcome.tasks = std::move(attempt.tasks);
  return outcome;
}

/// A journal dies with its process, so the run is made once more and stopped at its last choice.
/// If it has corrupted its memory by then, it is stopped earlier and earlier.
void ForkRunner::add_story(const Request& request, RunResult& result) {
  Outcome& outcome = result.outcome;
  result.journal.emplace();
  for (const TaskLabel& task : outcome.tasks) result.journal->task_names.push_back(task.name);
  const Request replay{ReplayedRun{outcome.choices, outcome.tasks}, request.detail};
  for (std::size_t left_out = 0; left_out < outcome.choices.size(); left_out = 2 * left_out + 1) {
    std::optional<RunResult> stopped =
        attempt(replay, {.stops_after = outcome.choices.size() - left_out}).result;
    if (!stopped || stopped->outcome.tasks.size() > outcome.tasks.size()) continue;
    stopped->journal->task_names = std::move(result.journal->task_names);
    result.journal = std::move(stopped->journal);
    if (left_out == 0) {
      outcome.backtrace = stopped->outcome.backtrace;
      outcome.site = stopped->outcome.site;
      outcome.stacks = std::move(stopped->outcome.stacks);
    }
    if (outcome.output.empty()) outcome.output = std::move(stopped->outcome.output);
    return;
  }
}

ForkRunner::Attempt ForkRunner::attempt(const Request& request, Duties duties) {
  const bool keeps_output = output_ && request.detail == Detail::report;
  if (keeps_output) output_->clear();
  // Or the child would print what is buffered once more.
  std::fflush(nullptr);
  Channel channel;
  const pid_t child = fork_process(options_.whole_program);
  if (child < 0) throw std::system_error(errno, std::generic_category(), "cannot fork a run");
  if (child == 0) run_in_child(request, duties, channel);
  channel.close_sending_end();
  // Taking a process apart is slow, so that goes on while the next one runs.
  if (const pid_t earlier = std::exchange(exiting_child_, 0)) reap(earlier);

  Attempt attempt;
  for (ProcessMonitor monitor(options_.limits); !attempt.result;) {
    if (channel.wait(ProcessMonitor::interval)) {
      if (take_messages(channel, attempt)) monitor.note_progress();
      if (attempt.result) break;
    } else if (int status = 0; waitpid(child, &status, WNOHANG) != 0) {
      while (channel.wait({})) take_messages(channel, attempt);
      attempt.death = attempt.result_is_damaged ? Death{"crash", "corrupted its own memory"}
                                                : Death::from_status(status);
      if (!attempt.result) return attempt;
      continue;
    }
    if (std::optional<Death> death = monitor.check(child)) {
      kill(child, SIGKILL);
      reap(child);
      attempt.death = std::move(*death);
      return attempt;
    }
  }
  if (attempt.death.cause.empty()) exiting_child_ = child;
  if (keeps_output) attempt.result->outcome.output = output_->text();
  return attempt;
}

/// False if no message was whole yet.
bool ForkRunner::take_messages(Channel& channel, Attempt& attempt) {
  bool any = false;
  while (const std::optional<Channel::Message> message = channel.receive()) {
    any = true;
    if (message->kind == Channel::Kind::result) {
      attempt.result = decode_result(message->bytes, sites_);
      attempt.result_is_damaged = !attempt.result;
    } else if (message->kind == Channel::Kind::choice) {
      if (const auto choice = decode_choice(message->bytes)) attempt.choices.push_back(*choice);
    } else if (message->kind == Channel::Kind::task) {
      if (auto task = decode_task(message->bytes)) attempt.tasks.push_back(std::move(*task));
    }
  }
  return any;
}

void ForkRunner::run_in_child(const Request& request, Duties duties, Channel& channel) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  CrashGuard::die_if_heap_is_damaged();
  if (output_) output_->redirect(request.detail == Detail::report);
  if (ThreadRuntime* threads = inner_.threads()) threads->after_fork();
  Reporter reporter(channel, duties);
  const RunResult& result = inner_.run(request, [&](Execution& run) { reporter.observe(run); });
  // The program's thread may have died holding the stream's lock.
  fflush_unlocked(stdout);
  channel.send(Channel::Kind::result, encode_result(result));
  syscall(SYS_exit_group, 0);
  std::abort();
}

}  // namespace heddle::detail
