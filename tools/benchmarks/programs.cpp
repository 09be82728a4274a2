// Whole programs under `heddle exec` and `heddle test`.
#include <fmt/format.h>
#include <sys/resource.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdio>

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

/// Seconds, seconds of processor time, and the MiB of the largest process.
using Cost = std::array<double, 3>;

double processor_seconds_of_children() {
  rusage usage{};
  getrusage(RUSAGE_CHILDREN, &usage);
  return static_cast<double>(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
         static_cast<double>(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e6;
}

Cost cost_of(const Words& command) {
  const auto began = std::chrono::steady_clock::now();
  const double used = processor_seconds_of_children();
  const long kibibytes = start(command);
  return {std::chrono::duration<double>(std::chrono::steady_clock::now() - began).count(),
          processor_seconds_of_children() - used, static_cast<double>(kibibytes) / 1024};
}

/// The medians, and for the two times the lowest and the highest.
std::string figures_of(std::vector<Cost> costs) {
  std::string text;
  for (std::size_t part = 0; part < Cost().size(); ++part) {
    std::ranges::sort(costs, {}, [part](const Cost& cost) { return cost[part]; });
    const double median = costs[costs.size() / 2][part];
    text += part == 2 ? fmt::format("{:4.0f}", median)
                      : fmt::format("{:.2f} ({:.2f} to {:.2f}) ", median, costs.front()[part],
                                    costs.back()[part]);
  }
  return text;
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
  constexpr std::size_t samples = 5;
  fmt::print("\n  {:12} {:>42} {:>42}\n", "", "ThreadSanitizer: seconds, of processors, MiB",
             "heddle: seconds, of processors, MiB");
  for (const char* name :
       {"matrices", "sorting", "containers", "bytes", "streaming", "scattered"}) {
    std::vector<Cost> theirs;
    std::vector<Cost> ours;
    for (std::size_t sample = 0; sample < samples; ++sample) {
      theirs.push_back(cost_of({built + "bench-computing-tsan", name}));
      // A search repeats its first run twice, to see that it is deterministic.
      const Cost three = cost_of({built + "heddle", "exec", "--seed", "1", "--runs", "1", "--",
                                  built + "bench-computing-exec", name});
      ours.push_back({three[0] / 3, three[1] / 3, three[2]});
    }
    fmt::print("  {:12} {} {}\n", name, figures_of(theirs), figures_of(ours));
    std::fflush(stdout);
  }
}

}  // namespace heddle::bench
