#include "supervision/supervised_runner.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <heddle/on_exit.hpp>

namespace heddle::detail {
namespace {

/// Only this process writes the counter, so it needs no locked instruction.
void increment(std::atomic<std::uint64_t>& counter) {
  counter.store(counter.load(std::memory_order_relaxed) + 1, std::memory_order_relaxed);
}

}  // namespace

SupervisedRunner::SupervisedRunner(Body body, Rules rules, EngineOptions engine,
                                   const RunMode& mode)
    : mode_(mode),
      heartbeat_(mode.supervisor != nullptr ? &mode.supervisor->heartbeat() : nullptr),
      in_process_(std::move(body), std::move(rules), std::move(engine)) {
  if (heartbeat_ != nullptr) heartbeat_->process = getpid();
  if (heartbeat_ == nullptr && mode.break_at == 0) return;
  add_observer_ = [this](Execution& run) {
    if (heartbeat_ != nullptr) run.observers.add(*this, Interest::checkpoints);
    if (mode_.break_at != 0) run.observers.add(stops_);
  };
}

RunResult& SupervisedRunner::run(const Request& request) {
  const bool forks = needs_fork(request);
  if (heartbeat_ != nullptr) increment(heartbeat_->runs_begun);
  if (forks) return run_in_fork(request);
  if (const auto* replayed = std::get_if<ReplayedRun>(&request.choices);
      replayed != nullptr && mode_.break_at != 0)
    stops_.aim(mode_.break_at, request.boot->steps_before + count_steps(replayed->choices));
  if (heartbeat_ != nullptr) heartbeat_->in_run.store(true, std::memory_order_relaxed);
  RunResult& result = in_process_.run(request, add_observer_);
  if (heartbeat_ != nullptr) heartbeat_->in_run.store(false, std::memory_order_relaxed);
  return result;
}

RunResult& SupervisedRunner::run_in_fork(const Request& request) {
  // A run gets no shared memory to write into, but a test runner's own forks still need it.
  const auto advise = [this](int advice) {
    if (heartbeat_ != nullptr) madvise(heartbeat_, sizeof(Heartbeat), advice);
  };
  advise(MADV_DONTFORK);
  const OnExit restore([&] { advise(MADV_DOFORK); });
  return forking().run(request);
}

bool SupervisedRunner::needs_fork(const Request& request) const {
  // A debugger would not follow the fork, and there is only the one run to make. Its earlier boots
  // must leave this process as it is.
  if (mode_.break_at != 0) {
    const auto* replayed = std::get_if<ReplayedRun>(&request.choices);
    const std::uint64_t step = mode_.break_at - request.boot->steps_before;
    return mode_.whole_program && replayed != nullptr && step > count_steps(replayed->choices);
  }
  return mode_.whole_program || mode_.forks ||
         (heartbeat_ != nullptr && heartbeat_->forks &&
          heartbeat_->runs_begun >= heartbeat_->forks_from);
}

ForkRunner& SupervisedRunner::forking() {
  if (forking_) return *forking_;
  const ProcessLimits limits = mode_.limits();
  return forking_.emplace(
      in_process_,
      ForkOptions{.limits = in_process_.threads() != nullptr ? limits.for_plain_threads() : limits,
                  .whole_program = mode_.whole_program,
                  .expects_hang = heartbeat_ != nullptr && heartbeat_->expects_hang});
}

void SupervisedRunner::on_checkpoint() {
  if (heartbeat_ != nullptr) increment(heartbeat_->checkpoints);
}

}  // namespace heddle::detail
