#include "runner/fork_runner.hpp"

#include <fmt/format.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <heddle/on_exit.hpp>
#include <system_error>

#include "kernel/failure.hpp"
#include "kernel/no_verdict.hpp"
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

bool wants_output(const Request& request) {
  return request.keeps_output || request.detail == Detail::report;
}

Channel* channel_to_parent = nullptr;

[[noreturn]] void exit_child() {
  syscall(SYS_exit_group, 0);
  std::abort();
}

[[noreturn]] void exit_child_without_memory() {
  channel_to_parent->send(Channel::Kind::no_memory);
  exit_child();
}

/// The parent looks only now and then, and must not depend on when.
void send_peak_memory(Channel& channel, const ProcessLimits& limits) {
  rusage usage{};
  syscall(SYS_getrusage, RUSAGE_SELF, &usage);
  const std::uint64_t mebibytes = static_cast<std::uint64_t>(usage.ru_maxrss) >> 10;
  if (mebibytes > limits.most_mebibytes) channel.send_number(Channel::Kind::peak_memory, mebibytes);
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
  void on_checkpoint() override {
    channel_.send_number(Channel::Kind::heartbeat, current_run->steps());
  }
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
      always_sends_choices_(options.expects_hang),
      output_(options.whole_program ? std::make_unique<OutputCapture>() : nullptr) {
  inner_.warm_up();
  if (options.whole_program) inner_.begin_runs_with_start_up();
}

ForkRunner::~ForkRunner() {
  if (exiting_child_ != 0) reap(exiting_child_);
}

RunResult& ForkRunner::run(const Request& request) {
  result_ = make_run(request);
  inner_.learn_from(result_.outcome);
  return result_;
}

RunResult ForkRunner::make_run(const Request& request) {
  RunResult result;
  if (const Outcome* known = recall_slow_failure(request)) {
    result.outcome = *known;
  } else {
    Attempt last = attempt_until_sure(request);
    if (last.result) return std::move(*last.result);
    result.outcome = outcome_of_death(std::move(last));
    if (output_ && request.detail == Detail::report) result.outcome.output = output_->text();
    if (result.outcome.over_limit && result.outcome.failed() && request.boot->number == 0)
      last_slow_failure_ = {result.outcome, rules().extra_steps};
  }
  if (request.detail != Detail::choices) add_story(request, result);
  return result;
}

const Outcome* ForkRunner::recall_slow_failure(const Request& request) {
  const auto* replayed = std::get_if<ReplayedRun>(&request.choices);
  const bool is_same = replayed != nullptr && last_slow_failure_ && request.boot->number == 0 &&
                       last_slow_failure_->extra_steps == rules().extra_steps &&
                       std::ranges::equal(replayed->choices, last_slow_failure_->outcome.choices);
  return is_same ? &last_slow_failure_->outcome : nullptr;
}

/// Forks until there is a result, or a death whose cause is known.
ForkRunner::Attempt ForkRunner::attempt_until_sure(const Request& request) {
  // Sending choices is slow, so the first few kills are simply taken to have come from outside.
  constexpr int kills_forgiven = 3;
  constexpr int most_kills = 10;
  bool sends_choices = always_sends_choices_;
  std::vector<Choice> before_last_kill;
  std::uint64_t oom_kills = 0;
  for (int kills = 0;;) {
    Attempt last = attempt(request, {.sends_choices = sends_choices});
    if (last.result) return last;
    Death& death = *last.death;
    if (!death.may_be_from_outside()) {
      if (sends_choices || (death.property == nullptr && !death.silent)) return last;
      always_sends_choices_ |= death.silent;
      sends_choices = true;
      continue;
    }
    ++kills;
    const std::uint64_t earlier_oom_kills = std::exchange(oom_kills, count_oom_kills());
    if (kills >= kills_forgiven && death.signal == SIGKILL && oom_kills != earlier_oom_kills) {
      death = {.cause =
                   "was killed by Linux for lack of memory; give the machine more, or lower "
                   "--jobs",
               .over_limit = true};
      return last;
    }
    if (kills > kills_forgiven + 1 && last.choices == before_last_kill) return last;
    if (kills == most_kills) {
      death = {.cause = death.cause + " from outside, again and again"};
      return last;
    }
    before_last_kill = std::move(last.choices);
    sends_choices |= kills >= kills_forgiven;
  }
}

Outcome ForkRunner::outcome_of_death(Attempt attempt) const {
  const Death& death = *attempt.death;
  Outcome outcome;
  outcome.cut_short = true;
  outcome.over_limit = death.over_limit;
  outcome.ending = Ending::uncontrolled;
  outcome.message = "the process " + death.cause;
  if (death.property == nullptr) return outcome;
  if (attempt.choices.empty() || !fits_tasks(attempt.choices, attempt.tasks.size())) {
    outcome.message += ", and no run could be blamed";
    return outcome;
  }
  if (options_.whole_program && death.exit_status == 0) {
    outcome.message =
        fmt::format("a run left heddle's control by exec or a raw system call, {}", beyond_control);
  } else {
    outcome.ending = Ending::failed;
    outcome.property = death.property;
  }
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
  const auto* first = std::get_if<ReplayedRun>(&request.choices);
  const Request replay{
      ReplayedRun{outcome.choices, outcome.tasks, first != nullptr ? first->variables : nullptr},
      request.detail, request.boot};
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
  const bool keeps_output = output_ && wants_output(request);
  if (keeps_output) output_->clear();
  // Or the child would print what is buffered once more.
  std::fflush(nullptr);
  Channel channel;
  const pid_t parent = getpid();
  const pid_t child = fork_process(options_.whole_program);
  if (child == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != parent) exit_child();
    run_in_child(request, duties, channel);
  }
  if (child < 0) {
    Attempt refused;
    refused.death = {
        .cause = fmt::format("cannot fork a run ({}); raise ulimit -u, or lower --jobs",
                             std::strerror(errno)),
        .over_limit = true};
    return refused;
  }
  channel.close_sending_end();
  // Taking a process apart is slow, so that goes on while the next one runs.
  if (const pid_t earlier = std::exchange(exiting_child_, 0)) reap(earlier);

  const OnExit end_child([&] {
    if (exiting_child_ == child) return;
    kill(child, SIGKILL);
    reap(child);
  });
  Attempt attempt = follow(child, channel, request.detail);
  if (attempt.result) exiting_child_ = child;
  if (attempt.result && keeps_output) attempt.result->outcome.output = output_->text();
  return attempt;
}

/// Waits for a result or a death. The child is left to be reaped.
ForkRunner::Attempt ForkRunner::follow(pid_t child, Channel& channel, Detail detail) {
  Attempt attempt;
  ProcessMonitor monitor(options_.limits);
  monitor.excuse_inherited_memory();
  while (!attempt.result && !attempt.death) {
    const bool has_news = channel.wait(ProcessMonitor::interval);
    const std::optional<int> status = has_news ? std::nullopt : status_if_ended(child);
    // It may have sent more just before it ended.
    while (status && channel.wait({})) {
    }
    while (const std::optional<Channel::Message> message = channel.receive()) {
      if (attempt.death) break;
      take_message(*message, monitor, attempt);
      monitor.excuse_memory(bytes_of_record(attempt.steps, detail));
      monitor.note_progress();
    }
    if (!attempt.result && !attempt.death)
      attempt.death = status ? Death::from_status(*status) : monitor.check(child);
  }
  return attempt;
}

void ForkRunner::take_message(const Channel::Message& message, const ProcessMonitor& monitor,
                              Attempt& attempt) {
  switch (message.kind) {
    case Channel::Kind::heartbeat:
      attempt.steps = message.number();
      break;
    case Channel::Kind::task:
      if (auto task = decode_task(message.bytes)) attempt.tasks.push_back(std::move(*task));
      break;
    case Channel::Kind::choice:
      if (const auto choice = decode_choice(message.bytes)) attempt.choices.push_back(*choice);
      break;
    case Channel::Kind::peak_memory:
      attempt.death = monitor.check_memory(message.number());
      break;
    case Channel::Kind::no_memory:
      attempt.death = {.cause = fmt::format("could not go on: {}", lack_of_memory),
                       .over_limit = true};
      break;
    case Channel::Kind::result:
      attempt.result = decode_result(message.bytes, sites_);
      if (!attempt.result) attempt.death = {"crash", "corrupted its own memory"};
      break;
    case Channel::Kind::process:
    case Channel::Kind::unshareable:
      break;
  }
}

void ForkRunner::run_in_child(const Request& request, Duties duties, Channel& channel) {
  channel_to_parent = &channel;
  exit_for_lack_of_memory = exit_child_without_memory;
  CrashGuard::die_if_heap_is_damaged();
  if (output_) output_->redirect(wants_output(request));
  if (ThreadRuntime* threads = inner_.threads()) threads->after_fork();
  Reporter reporter(channel, duties);
  try {
    const RunResult& result = inner_.run(request, [&](Execution& run) { reporter.observe(run); });
    // The program's thread may have died holding the stream's lock.
    fflush_unlocked(stdout);
    if (duties.stops_after == 0) send_peak_memory(channel, options_.limits);
    channel.send(Channel::Kind::result, encode_result(result));
  } catch (const std::bad_alloc&) {
    exit_child_without_memory();
  }
  exit_child();
}

}  // namespace heddle::detail
