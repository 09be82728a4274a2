#include "exec/run_server.hpp"

#include <malloc.h>
#include <sys/prctl.h>
#include <sys/resource.h>

#include <cstring>

#include "exec/process_changes.hpp"
#include "exec/snapshot.hpp"
#include "kernel/no_verdict.hpp"
#include "plain/real.hpp"
#include "plain/runtime.hpp"
#include "runner/encoding.hpp"

namespace heddle::detail {
namespace {

using plain::unwatched_system_call;

/// So that heddle's own objects seldom make the heap grow, which cannot be undone.
void make_room_in_heap() {
  constexpr int block_size = 1 << 20;
  std::array<void*, 16> blocks{};
  mallopt(M_MMAP_THRESHOLD, 2 * block_size);
  mallopt(M_TRIM_THRESHOLD, 4 * block_size * static_cast<int>(blocks.size()));
  for (void*& block : blocks) block = __libc_malloc(block_size);
  for (void* block : blocks) __libc_free(block);
}

class RunServer final : private StepObserver {
 public:
  RunServer(InProcessRunner& runner, Channel& channel, const ServerOptions& options)
      : runner_(runner),
        runtime_(static_cast<plain::Runtime&>(*runner.threads())),
        channel_(channel),
        options_(options) {}

  [[noreturn]] void serve() {
    watch_process();
    const RunResult& result = runner_.run_after_start_up(
        [this]() -> const Request& { return settle(); }, options_.shared_steps,
        [this](Execution& run) { run.observers.add(*this, Interest::checkpoints); });
    if (!request_) refuse_start_up();
    if (has_passed_memory_limit()) snapshot::end();
    send(Channel::Kind::result, encode_result(result));
    changes_->undo() ? snapshot::restore() : snapshot::discard();
  }

 private:
  void watch_process() { plain::process_watcher = &changes_.emplace(); }

  /// Returns once for each run.
  const Request& settle() {
    if (options_.shared_steps != 0 && !changes_->survive_fork()) refuse_start_up();
    runtime_.watchdog().forget_stretch();
    watch_process();
    snapshot::take([this] { prepare_fork(); });
    request_.emplace(receive_request());
    snapshot::unblock_signals();
    return request_->request;
  }

  void prepare_fork() {
    const int timer = plain::Watchdog::latest_timer();
    static_cast<ThreadRuntime&>(runtime_).after_fork();
    watch_process();
    // Restoring would bring back the number that the first process had.
    if (plain::Watchdog::latest_timer() != timer) changes_->on_unseen_change();
    const plain::SystemCallTrap::Bypass bypass(runtime_.trap());
    channel_.send_number(Channel::Kind::process, unwatched_system_call(SYS_getpid));
  }

  [[noreturn]] void refuse_start_up() {
    send(Channel::Kind::unshareable, {});
    snapshot::end();
  }

  [[nodiscard]] std::string receive_request() const {
    std::string bytes;
    std::uint64_t size = UINT64_MAX - sizeof size;
    while (bytes.size() < sizeof size + size) {
      std::array<char, 2048> part;
      const long got = unwatched_system_call(SYS_read, options_.requests, part.data(), part.size());
      if (got <= 0) snapshot::end();
      bytes.append(part.data(), static_cast<std::size_t>(got));
      if (bytes.size() >= sizeof size) bytes.copy(reinterpret_cast<char*>(&size), sizeof size);
    }
    return bytes.erase(0, sizeof size);
  }

  [[nodiscard]] bool has_passed_memory_limit() const {
    rusage usage{};
    unwatched_system_call(SYS_getrusage, RUSAGE_THREAD, &usage);
    return static_cast<std::uint64_t>(usage.ru_maxrss) >> 10 > options_.limits.most_mebibytes;
  }

  void send(Channel::Kind kind, std::string_view bytes) {
    const plain::SystemCallTrap::Bypass bypass(runtime_.trap());
    channel_.send(kind, bytes);
  }

  void on_checkpoint() override {
    const plain::SystemCallTrap::Bypass bypass(runtime_.trap());
    channel_.send_number(Channel::Kind::heartbeat, current_run->steps());
  }

  InProcessRunner& runner_;
  plain::Runtime& runtime_;
  Channel& channel_;
  const ServerOptions& options_;
  std::optional<ProcessChanges> changes_;  ///< Of the start-up, and then of the run.
  std::optional<OwnedRequest> request_;
};

}  // namespace

void serve_runs(InProcessRunner& runner, Channel& channel, const ServerOptions& options) {
  exit_for_lack_of_memory = snapshot::end;
  CrashGuard::die_if_heap_is_damaged();
  // The first write to a huge page would count as one to all its parts.
  unwatched_system_call(SYS_prctl, PR_SET_THP_DISABLE, 1);
  make_room_in_heap();
  runner.threads()->after_fork();
  try {
    RunServer(runner, channel, options).serve();
  } catch (const std::bad_alloc&) {
    snapshot::end();
  }
}

}  // namespace heddle::detail
