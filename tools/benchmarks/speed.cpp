#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <heddle/heddle.hpp>

#include "benchmarks/measure.hpp"
#include "benchmarks/workloads.hpp"

namespace heddle::bench {
namespace {

struct Primitives {
  using Mutex = heddle::Mutex;
  using Condition = ConditionVariable;
  template <class Function>
  static Task start(Function function) {
    return spawn("task", function);
  }
};

#ifdef HEDDLE_BIN
void start(std::vector<std::string> command) {
  std::vector<char*> words;
  for (std::string& word : command) words.push_back(word.data());
  words.push_back(nullptr);
  posix_spawn_file_actions_t quiet;
  posix_spawn_file_actions_init(&quiet);
  posix_spawn_file_actions_addopen(&quiet, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
  pid_t child = 0;
  int status = 1;
  if (posix_spawn(&child, words[0], &quiet, nullptr, words.data(), environ) == 0)
    waitpid(child, &status, 0);
  posix_spawn_file_actions_destroy(&quiet);
  if (status != 0) throw std::runtime_error(command[0] + " failed");
}
#endif

}  // namespace

Workload natively(void (*body)()) {
  return [body](std::uint64_t runs) {
    for (std::uint64_t run = 0; run < runs; ++run) body();
  };
}

Workload checked(void (*body)(), const char* strategy) {
  return [=](std::uint64_t runs) {
    const Report report = check(body, {.runs = runs, .seed = 1, .strategy = strategy, .out = ""});
    if (!report.passed() || report.runs != runs) throw std::logic_error(report.text);
  };
}

void speed() {
  std::vector<Contender> buffers{{"real threads", natively(buffer<RealThreads>)},
                                 {"heddle, random", checked(buffer<Primitives>, "random")},
                                 {"heddle, auto", checked(buffer<Primitives>, "auto")}};
#ifdef HEDDLE_BIN
  for (const std::string strategy : {"random", "auto"}) {
    buffers.push_back({"plain threads with races, " + strategy, [=](std::uint64_t runs) {
                         start({HEDDLE_BIN "bench-plain", strategy, std::to_string(runs)});
                       }});
  }
  compare("tiny, as a whole program",
          {{"started anew", natively([] { start({HEDDLE_BIN "bench-small"}); })},
           {"heddle exec", [](std::uint64_t runs) {
              start({HEDDLE_BIN "heddle", "exec", "--out", "", "--runs", std::to_string(runs), "--",
                     HEDDLE_BIN "bench-small-exec"});
            }}});
#endif
  compare("buffer", buffers);
  compare("tiny", {{"real threads", natively(tiny<RealThreads>)},
                   {"heddle, random", checked(tiny<Primitives>, "random")},
                   {"heddle, auto", checked(tiny<Primitives>, "auto")}});
}

}  // namespace heddle::bench
