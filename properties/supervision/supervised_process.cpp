#include "supervision/supervised_process.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <linux/capability.h>
#include <sys/mman.h>
#include <sys/personality.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstring>
#include <utility>

#include "format/input_error.hpp"
#include "supervision/reports.hpp"
#include "supervision/supervisor_link.hpp"

namespace heddle::detail {
namespace {

[[noreturn]] void throw_start_error() {
  throw NoProcess(
      fmt::format("cannot start a process ({}); raise the limits of ulimit, or lower --jobs",
                  std::strerror(errno)));
}

/// So that a program which orders things by address does the same each time. A sandbox may refuse.
void fix_addresses() {
  personality(ADDR_NO_RANDOMIZE);
  // Linux leaves room for the stack above the libraries, but never less than 128 MiB.
  constexpr rlim_t largest_stack = rlim_t{120} << 20;
  if (rlimit limit{}; getrlimit(RLIMIT_STACK, &limit) == 0 && limit.rlim_cur > largest_stack) {
    limit.rlim_cur = largest_stack;
    setrlimit(RLIMIT_STACK, &limit);
  }
}

/// For the calls that heddle cannot replace: raw ones, and those made before the first run.
void give_up_setting_clocks() {
  prctl(PR_CAPBSET_DROP, CAP_SYS_TIME, 0, 0, 0);
  prctl(PR_CAP_AMBIENT, PR_CAP_AMBIENT_LOWER, CAP_SYS_TIME, 0, 0);
}

}  // namespace

SupervisedProcess::SupervisedProcess(const ProcessLimits& limits)
    : memory_(memfd_create("heddle-heartbeat", MFD_CLOEXEC | MFD_ALLOW_SEALING)) {
  if (memory_ < 0 || ftruncate(memory_, sizeof(Heartbeat)) != 0) throw_start_error();
  fcntl(memory_, F_ADD_SEALS, F_SEAL_SEAL | F_SEAL_SHRINK);
  void* shared = mmap(nullptr, sizeof(Heartbeat), PROT_READ | PROT_WRITE, MAP_SHARED, memory_, 0);
  if (shared == MAP_FAILED) throw_start_error();
  // The process maps it for itself, and must not inherit those of other workers.
  madvise(shared, sizeof(Heartbeat), MADV_DONTFORK);
  heartbeat_ = new (shared) Heartbeat;
  heartbeat_->set_limits(limits);
}

SupervisedProcess::~SupervisedProcess() {
  if (started()) reap();
  munmap(heartbeat_, sizeof(Heartbeat));
  close(memory_);
}

void SupervisedProcess::begin_new_work() {
  heartbeat_->forks = heartbeat_->expects_hang = false;
  heartbeat_->runs_begun = 0;
  deaths_ = kills_ = 0;
}

void SupervisedProcess::start(const std::function<void()>& work) {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) throw_start_error();
  heartbeat_->in_run = false;
  heartbeat_->runs_begun = 0;
  std::fflush(nullptr);
  const pid_t parent = getpid();
  process_ = fork();
  if (process_ == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != parent) _exit(0);
    for (const int signal : {SIGINT, SIGTERM, SIGHUP}) std::signal(signal, SIG_DFL);
    close(ends[0]);
    dup2(STDERR_FILENO, STDOUT_FILENO);
    // Copies, which unlike the originals are handed on to another program.
    setenv(supervisor_variable, fmt::format("{},{}", dup(ends[1]), dup(memory_)).c_str(), 1);
    try {
      work();
    } catch (const std::exception& error) {
      send_error(SupervisorLink::find(), error.what());
    }
    end_process();
  }
  close(ends[1]);
  socket_ = ends[0];
  if (process_ < 0) {
    process_ = 0;
    throw_start_error();
  }
  // Checkpoints are far apart, so silence only raises a suspicion, which a forked run then tests.
  monitor_.emplace(ProcessLimits{heartbeat_->hang_after / 3, heartbeat_->most_mebibytes});
  death_.reset();
}

void SupervisedProcess::send(const std::string& line) const {
  const std::string whole = line + '\n';
  // If this fails, the process has ended, which `is_over` will find.
  ::send(socket_, whole.data(), whole.size(), MSG_NOSIGNAL);
}

std::optional<std::string> SupervisedProcess::receive() {
  static std::array<char, 1 << 16> buffer;
  while (true) {
    if (const std::size_t end = unread_.find('\n', searched_); end != std::string::npos) {
      std::string line = unread_.substr(0, end);
      unread_.erase(0, end + 1);
      searched_ = 0;
      return line;
    }
    searched_ = unread_.size();
    const ssize_t got = recv(socket_, buffer.data(), buffer.size(), MSG_DONTWAIT);
    if (got <= 0) return std::nullopt;
    unread_.append(buffer.data(), static_cast<std::size_t>(got));
  }
}

bool SupervisedProcess::is_over() {
  siginfo_t ending{};
  waitid(P_PID, static_cast<id_t>(process_), &ending, WEXITED | WNOHANG | WNOWAIT);
  if (char byte = 0; ending.si_pid != 0)
    return recv(socket_, &byte, 1, MSG_DONTWAIT | MSG_PEEK) <= 0 &&
           unread_.find('\n') == std::string::npos;

  const bool in_run = heartbeat_->in_run;
  const std::uint64_t progress = heartbeat_->runs_begun + heartbeat_->checkpoints;
  if (std::exchange(progress_, progress) != progress || !in_run) monitor_->note_progress();
  if (in_run) death_ = monitor_->check(heartbeat_->process);
  return death_.has_value();
}

SupervisedProcess::Next SupervisedProcess::reap() {
  int status = 0;
  if (waitpid(process_, &status, WNOHANG) == 0) {
    if (death_) kill(heartbeat_->process, SIGKILL);
    kill(process_, SIGKILL);
    status = detail::reap(process_);
  }
  close(std::exchange(socket_, -1));
  process_ = 0;
  unread_.clear();
  searched_ = 0;
  if (!death_) death_ = Death::from_status(status);
  return plan_retry();
}

SupervisedProcess::Next SupervisedProcess::plan_retry() {
  constexpr int most_deaths = 8;
  constexpr int kills_forgiven = 8;
  const std::uint64_t runs_begun = heartbeat_->runs_begun;
  const bool in_run = heartbeat_->in_run || death_->over_limit;
  // Forking is slow, so a signal that may have come from outside gets the benefit of the doubt,
  // unless it has come in the same run before.
  if (death_->may_be_from_outside() && kills_ < kills_forgiven) {
    const bool is_same_run = std::exchange(last_killed_in_, runs_begun) == runs_begun;
    if (kills_++ == 0 || !is_same_run || !in_run) return Next::retry;
  }
  if (runs_begun == 0 || (!in_run && death_->exit_status)) return Next::nothing;
  if (++deaths_ == most_deaths) return Next::give_up;
  // If the last run cannot be blamed, an earlier one has corrupted the process.
  heartbeat_->forks_from = in_run && !heartbeat_->forks ? runs_begun - 1 : 0;
  heartbeat_->forks = true;
  heartbeat_->expects_hang = death_->silent;
  return Next::retry;
}

void exec_program(const std::vector<std::string>& command, const Variables& variables) {
  fix_addresses();
  give_up_setting_clocks();
  for (const auto& [name, value] : variables) setenv(name.c_str(), value.c_str(), 1);
  std::vector<char*> words;
  for (const std::string& word : command) words.push_back(const_cast<char*>(word.c_str()));
  words.push_back(nullptr);
  execvp(words[0], words.data());
  throw InputError(fmt::format("{}: cannot run it: {}", command[0], std::strerror(errno)));
}

}  // namespace heddle::detail
