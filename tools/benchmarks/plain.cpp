// The instrumented side of the benchmark. It is a program of its own, since instrumentation
// replaces functions for a whole process. Arguments: STRATEGY NAME RUNS.
#include <heddle/check.hpp>

#include "benchmarks/workloads.hpp"

int main(int count, char** words) {
  using namespace heddle;
  using namespace heddle::bench;
  if (count != 4) return 2;
  const std::string name = words[2];
  const std::uint64_t runs = std::stoull(words[3]);
  const Report report = check(name == "buffer" ? buffer<RealThreads>
                              : name == "tiny" ? tiny<RealThreads>
                                               : timers<RealThreads>,
                              {.runs = runs, .seed = 1, .strategy = words[1], .out = ""});
  return report.passed() && report.runs == runs ? 0 : 1;
}
