#include "exec/restoring_runner.hpp"

#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <system_error>

#include "base/descriptors.hpp"
#include "exec/run_server.hpp"
#include "exec/shared_processor.hpp"
#include "plain/raw_system_call.hpp"
#include "runner/encoding.hpp"

namespace heddle::detail {

/// The search's side of a process that has called `serve_runs`.
class RestoringRunner::Server {
 public:
  /// Throws `std::system_error`.
  Server(InProcessRunner& runner, const RunMode& mode, std::uint64_t shared_steps)
      : limits_(mode.limits().for_plain_threads()), extra_steps_(runner.rules().extra_steps) {
    const OutputCapture output;
    std::array<int, 2> ends{};
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) throw_error();
    for (int& end : ends) end = moved_out_of_the_way(end);
    std::fflush(nullptr);
    const pid_t parent = getpid();
    working_ = first_ = _Fork();
    if (first_ == 0) {
      prctl(PR_SET_PDEATHSIG, SIGKILL);
      if (getppid() != parent) plain::unwatched_system_call(SYS_exit_group, 0);
      close(ends[0]);
      // A run gets no shared memory to write into.
      if (mode.supervisor != nullptr) munmap(&mode.supervisor->heartbeat(), sizeof(Heartbeat));
      output.redirect(false);
      serve_runs(runner, channel_, {ends[1], shared_steps, limits_});
    }
    close(ends[1]);
    requests_ = ends[0];
    channel_.close_sending_end();
    if (first_ > 0) return;
    close(requests_);
    throw_error();
  }
  Server(const Server&) = delete;
  Server& operator=(const Server&) = delete;
  ~Server() {
    // Other forks of the search have the socket too, so closing it would not be noticed.
    shutdown(requests_, SHUT_RDWR);
    close(requests_);
    if (is_busy_) kill(first_, SIGKILL);
    reap(first_);
  }

  /// Whether its runs follow these rules, of which a search changes only one part.
  [[nodiscard]] bool follows(const Rules& rules) const { return rules.extra_steps == extra_steps_; }
  [[nodiscard]] bool has_refused_start_up() const { return has_refused_start_up_; }
  [[nodiscard]] bool has_broken_limit() const { return has_broken_limit_; }
  void pause() { processor_.let_go(); }

  /// Without a result, the server is of no more use.
  std::optional<RunResult> run(const Request& request, std::set<Site>& sites) {
    is_busy_ = true;
    if (working_ != first_) processor_.before_turn_of(working_);
    const std::string bytes = encode_request(request);
    const std::uint64_t size = bytes.size();
    const std::string whole =
        std::string(reinterpret_cast<const char*>(&size), sizeof size) + bytes;
    ProcessMonitor monitor(limits_);
    monitor.excuse_inherited_memory();
    for (std::string_view unsent = whole; !has_broken_limit_;) {
      // A server that is still starting up reads nothing, and must be watched meanwhile.
      if (!unsent.empty()) unsent.remove_prefix(send_some(unsent));
      using namespace std::chrono_literals;
      if (!channel_.wait(unsent.empty() ? ProcessMonitor::interval : 1ms) &&
          status_if_ended(first_) && !channel_.wait({}))
        break;
      while (const std::optional<Channel::Message> message = channel_.receive()) {
        monitor.note_progress();
        if (message->kind != Channel::Kind::result) {
          take_message(*message, monitor);
          continue;
        }
        std::optional<RunResult> result = decode_result(message->bytes, sites);
        is_busy_ = !result;
        return result;
      }
      processor_.let_go();
      has_broken_limit_ = monitor.check(working_).has_value();
    }
    return std::nullopt;
  }

 private:
  [[noreturn]] static void throw_error() {
    throw std::system_error(errno, std::generic_category(), "cannot start a process");
  }

  [[nodiscard]] std::size_t send_some(std::string_view bytes) const {
    return static_cast<std::size_t>(std::max<ssize_t>(
        send(requests_, bytes.data(), bytes.size(), MSG_NOSIGNAL | MSG_DONTWAIT), 0));
  }

  void take_message(const Channel::Message& message, ProcessMonitor& monitor) {
    if (message.kind == Channel::Kind::heartbeat)
      monitor.excuse_memory(bytes_of_record(message.number(), Detail::choices));
    if (message.kind == Channel::Kind::process) {
      processor_.forget_partner();
      working_ = static_cast<pid_t>(message.number());
    }
    has_refused_start_up_ |= message.kind == Channel::Kind::unshareable;
  }

  ProcessLimits limits_;
  ExtraSteps extra_steps_;
  Channel channel_;
  SharedProcessor processor_;
  int requests_ = -1;
  pid_t first_ = 0;    ///< It keeps the snapshot.
  pid_t working_ = 0;  ///< It makes the runs.
  bool is_busy_ = false;
  bool has_refused_start_up_ = false;
  bool has_broken_limit_ = false;
};

RestoringRunner::RestoringRunner(SupervisedRunner& forking, const RunMode& mode, bool restores)
    : forking_(forking),
      mode_(mode),
      setbacks_left_(restores && forking.rules().simulates_io && mode.break_at == 0 ? 4 : 0) {}

RestoringRunner::~RestoringRunner() = default;

RunResult& RestoringRunner::run(const Request& request) {
  // The first run shows what the later ones need, and may be the only one.
  if (runs_++ != 0 && setbacks_left_ != 0 && !request.keeps_output &&
      forking_.in_process().shares_start_up(request)) {
    if (std::optional<RunResult> result = run_in_server(request)) {
      result_ = std::move(*result);
      if (forking_.in_process().learn_from(result_.outcome)) server_.reset();
      learn_from(result_.outcome);
      return result_;
    }
  }
  if (server_) server_->pause();
  RunResult& result = forking_.run(request);
  learn_from(result.outcome);
  return result;
}

std::optional<RunResult> RestoringRunner::run_in_server(const Request& request) {
  if (server_ && !server_->follows(rules())) server_.reset();
  try {
    if (!server_) server_ = std::make_unique<Server>(forking_.in_process(), mode_, shared_steps_);
  } catch (const std::system_error&) {
    setbacks_left_ = 0;
    return std::nullopt;
  }
  std::optional<RunResult> result = server_->run(request, sites_);
  if (result) return result;
  if (server_->has_refused_start_up()) shared_steps_ = 0;
  setbacks_left_ = server_->has_broken_limit() ? 0 : setbacks_left_ - 1;
  server_.reset();
  return std::nullopt;
}

void RestoringRunner::learn_from(const Outcome& outcome) {
  if (outcome.over_limit) setbacks_left_ = 0;
  // The start-up may read the files that a run has changed.
  if (!outcome.changed_files.empty() && std::exchange(shared_steps_, 0) != 0) server_.reset();
}

}  // namespace heddle::detail
