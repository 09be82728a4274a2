#include "sweep/child.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/mman.h>
#include <sys/personality.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstring>
#include <fstream>
#include <utility>

#include "check/report_json.hpp"
#include "check/supervisor.hpp"
#include "format/input_error.hpp"
#include "kernel/duration_text.hpp"

namespace heddle::detail {
namespace {

[[noreturn]] void refuse() {
  throw InputError(fmt::format("cannot start a process: {}", std::strerror(errno)));
}

std::uint64_t resident_mebibytes(pid_t process) {
  std::uint64_t size = 0;
  std::uint64_t pages = 0;
  std::ifstream(fmt::format("/proc/{}/statm", process)) >> size >> pages;
  return pages * static_cast<std::uint64_t>(getpagesize()) >> 20;
}

template <std::size_t size>
void copy_text(std::array<char, size>& to, const std::string& text) {
  to[text.copy(to.data(), size - 1)] = '\0';
}

}  // namespace

Child::Child(const Patience& patience)
    : patience_(patience),
      memory_(memfd_create("heddle-lifeline", MFD_CLOEXEC | MFD_ALLOW_SEALING)) {
  if (memory_ < 0 || ftruncate(memory_, sizeof(Lifeline)) != 0) refuse();
  fcntl(memory_, F_ADD_SEALS, F_SEAL_SEAL | F_SEAL_SHRINK);
  void* shared = mmap(nullptr, sizeof(Lifeline), PROT_READ | PROT_WRITE, MAP_SHARED, memory_, 0);
  if (shared == MAP_FAILED) refuse();
  lifeline_ = new (shared) Lifeline;
}

Child::~Child() {
  if (started()) bury();
  munmap(lifeline_, sizeof(Lifeline));
  close(memory_);
}

void Child::start(const std::function<void()>& work) {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) refuse();
  lifeline_->in_run = false;
  for (Lifeline::Death& death : lifeline_->deaths) death.averted = false;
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
      send_error(error.what());
    }
    leave();
  }
  close(ends[1]);
  socket_ = ends[0];
  if (process_ < 0) {
    process_ = 0;
    refuse();
  }
  inspected_ = std::chrono::steady_clock::now();
  silence_ = {};
  most_mebibytes_ = 0;
  property_ = nullptr;
}

void Child::send(const std::string& line) const {
  const std::string whole = line + '\n';
  // If this fails, the process has ended, which `inspect` will find.
  ::send(socket_, whole.data(), whole.size(), MSG_NOSIGNAL);
}

std::optional<std::string> Child::receive() {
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

void Child::condemn(const char* property, std::string epitaph) {
  property_ = property;
  epitaph_ = std::move(epitaph);
}

bool Child::inspect() {
  siginfo_t ending{};
  waitid(P_PID, static_cast<id_t>(process_), &ending, WEXITED | WNOHANG | WNOWAIT);
  if (char byte = 0; ending.si_pid != 0)
    return recv(socket_, &byte, 1, MSG_DONTWAIT | MSG_PEEK) <= 0 &&
           unread_.find('\n') == std::string::npos;

  const auto now = std::chrono::steady_clock::now();
  if (now - inspected_ < tick) return false;
  // A machine that was suspended, or is swamped, has not given the run that time.
  silence_ += std::min<std::chrono::nanoseconds>(now - std::exchange(inspected_, now), 5 * tick);
  const std::uint64_t heartbeat = lifeline_->heartbeat;
  if (std::exchange(heartbeat_, heartbeat) != heartbeat || !lifeline_->in_run) silence_ = {};
  if (!lifeline_->in_run) return false;
  // A run that is filling memory fast will soon meet the other limit, which names the real cause.
  const std::uint64_t mebibytes = resident_mebibytes(lifeline_->process);
  if (mebibytes > most_mebibytes_ + 1) silence_ = {};
  most_mebibytes_ = std::max(most_mebibytes_, mebibytes);

  // An imprecise heartbeat only raises a suspicion, which is then checked.
  if (silence_ > patience_.hang_after / (lifeline_->precise ? 1 : 3)) {
    condemn("hang",
            fmt::format("went for {} without reaching a scheduling point; if that is meant, "
                        "raise --hang-after",
                        duration_text(patience_.hang_after.count())));
  } else if (mebibytes > patience_.most_mebibytes) {
    condemn("crash",
            fmt::format("ran out of memory, at {} MiB; if it needs more, raise --max-memory",
                        patience_.most_mebibytes));
  }
  return property_ != nullptr;
}

Child::Fate Child::bury() {
  int status = 0;
  if (waitpid(process_, &status, WNOHANG) == 0) {
    // The run may be in a process further down, below a script.
    if (property_ != nullptr && lifeline_->in_run) kill(lifeline_->process, SIGKILL);
    kill(process_, SIGKILL);
    while (waitpid(process_, &status, 0) < 0 && errno == EINTR) {
    }
  }
  close(socket_);
  process_ = 0;
  socket_ = -1;
  unread_.clear();
  searched_ = 0;
  const int signal = WIFSIGNALED(status) && property_ == nullptr ? WTERMSIG(status) : 0;
  if (signal != 0) {
    const char* name = sigabbrev_np(signal);
    condemn("crash", name != nullptr ? fmt::format("was killed by SIG{}", name)
                                     : fmt::format("was killed by signal {}", signal));
  } else if (property_ == nullptr) {
    condemn("exit_status", fmt::format("ended with status {}", WEXITSTATUS(status)));
  }

  if (!lifeline_->in_run) return Fate::ended;
  if (!std::exchange(lifeline_->precise, true)) return Fate::try_again;
  const ChoiceDigest place = lifeline_->so_far;
  const bool from_outside =
      signal == SIGKILL || signal == SIGTERM || signal == SIGINT || signal == SIGHUP;
  if (suspects_.size() + lifeline_->death_count >= lifeline_->deaths.size()) return Fate::incurable;
  if (from_outside && std::ranges::count(suspects_, place) == 0) {
    suspects_.push_back(place);
    return Fate::try_again;
  }
  Lifeline::Death& death = lifeline_->deaths[lifeline_->death_count++];
  death.after = place;
  copy_text(death.property, property_);
  copy_text(death.message, "the process " + epitaph_);
  return Fate::try_again;
}

void Child::forget_deaths(bool precise) {
  lifeline_->precise = precise;
  lifeline_->death_count = 0;
  suspects_.clear();
}

void become(const std::vector<std::string>& command, const Variables& variables) {
  // So that a program which orders things by address does the same each time. A sandbox may refuse.
  personality(ADDR_NO_RANDOMIZE);
  for (const auto& [name, value] : variables) setenv(name.c_str(), value.c_str(), 1);
  std::vector<char*> words;
  for (const std::string& word : command) words.push_back(const_cast<char*>(word.c_str()));
  words.push_back(nullptr);
  execvp(words[0], words.data());
  throw InputError(fmt::format("{}: cannot run it: {}", command[0], std::strerror(errno)));
}

}  // namespace heddle::detail
