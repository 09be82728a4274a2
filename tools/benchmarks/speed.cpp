// Complete runs a second, beside every peer that is installed.
#include <fmt/format.h>

#include <heddle/heddle.hpp>

#include "benchmarks/measure.hpp"
#include "benchmarks/primitives.hpp"

namespace heddle::bench {
namespace {

Workload natively(void (*body)()) {
  return [body](std::uint64_t runs) {
    for (std::uint64_t run = 0; run < runs; ++run) body();
  };
}

/// The program gets the number of runs as its last argument.
void add_program(std::vector<Contender>& contenders, const std::string& name,
                 const std::vector<std::string>& command) {
  const Workload workload = [command](std::uint64_t runs) {
    std::vector<std::string> words = command;
    words.push_back(std::to_string(runs));
    start(words);
  };
  try {
    workload(1);
    contenders.push_back({name, workload});
  } catch (const std::runtime_error&) {
    fmt::print("\nleft out, since it is not installed or fails: {}\n", name);
  }
}

/// `on_threads` is null for a workload that needs a virtual clock.
void beside_peers(const std::string& name, void (*on_heddle)(), void (*on_threads)()) {
  std::vector<Contender> contenders;
  if (on_threads != nullptr) contenders.push_back({"real threads", natively(on_threads)});
  add_program(contenders, "Go synctest", {built + "bench-go", "-workload", name, "-runs"});
  add_program(contenders, "SimPy", {"/usr/bin/python3", sources + "peers/with_simpy.py", name});
  if (on_threads != nullptr) add_program(contenders, "Boost.Fiber", {built + "bench-fiber", name});
  for (const char* strategy : {"random", "auto"})
    contenders.push_back({fmt::format("heddle, {}", strategy), checked(on_heddle, strategy)});
  for (const char* strategy : {"random", "auto"}) {
    add_program(contenders, fmt::format("plain threads with races, {}", strategy),
                {built + "bench-plain", strategy, name});
  }
  compare(name, contenders, on_threads != nullptr ? 0.3 : 3);
}

}  // namespace

Workload checked(void (*body)(), const char* strategy) {
  return [=](std::uint64_t runs) {
    const Report report = check(body, {.runs = runs, .seed = 1, .strategy = strategy, .out = ""});
    if (!report.passed() || report.runs != runs) throw std::logic_error(report.text);
  };
}

void speed() {
  beside_peers("buffer", buffer<Primitives>, buffer<RealThreads>);
  beside_peers("tiny", tiny<Primitives>, tiny<RealThreads>);
  beside_peers("timers", timers<Primitives>, nullptr);
}

}  // namespace heddle::bench
