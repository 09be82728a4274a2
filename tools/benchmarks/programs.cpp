// Whole programs under `heddle exec` and `heddle test`.
#include <fmt/format.h>

#include <algorithm>

#include "benchmarks/measure.hpp"

namespace heddle::bench {
namespace {

using Words = std::vector<std::string>;

Workload started_anew(const Words& command) {
  return [=](std::uint64_t runs) {
    for (std::uint64_t run = 0; run < runs; ++run) start(command);
  };
}

/// The time includes heddle's own start.
Workload searched(const Words& subcommand, const Words& program) {
  return [=](std::uint64_t runs) {
    Words command{built + "heddle"};
    command.insert(command.end(), subcommand.begin(), subcommand.end());
    command.insert(command.end(), {"--out", "", "--runs", std::to_string(runs), "--"});
    command.insert(command.end(), program.begin(), program.end());
    start(command);
  };
}

}  // namespace

void starting() {
  const Words tiny{built + "bench-small-exec"};
  compare("tiny, as a whole program",
          {{"started anew", started_anew({built + "bench-small"})},
           {"heddle exec --no-restore", searched({"exec", "--no-restore"}, tiny)},
           {"heddle exec", searched({"exec"}, tiny)}},
          3);
  const std::string filter = "--gtest_filter=Many.Tests/500";
  const Words suite{built + "bench-suite-exec", filter};
  compare("tiny, as one of 1,000 tests of GoogleTest",
          {{"started anew", started_anew({built + "bench-suite", filter})},
           {"heddle test --no-restore", searched({"test", "--no-restore"}, suite)},
           {"heddle test", searched({"test"}, suite)}},
          3);
}

void computing() {
  for (const char* name :
       {"matrices", "sorting", "containers", "bytes", "streaming", "scattered"}) {
    const Words sanitized{built + "bench-computing-tsan", name};
    const Words instrumented{built + "bench-computing-exec", name};
    compare(name,
            {{"ThreadSanitizer", started_anew(sanitized)},
             {"heddle exec", searched({"exec"}, instrumented)}},
            3);
    const long theirs = start(sanitized);
    const long ours = start({built + "heddle", "exec", "--runs", "3", "--", instrumented[0], name});
    fmt::print("  MiB of the largest process: ThreadSanitizer {}, heddle {}\n", theirs >> 10,
               ours >> 10);
  }
}

}  // namespace heddle::bench
