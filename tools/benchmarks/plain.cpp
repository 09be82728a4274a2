// The instrumented side of the benchmark. It is a program of its own, since instrumentation
// replaces functions for a whole process. Its arguments are a strategy and a number of runs.
#include <heddle/check.hpp>

#include "benchmarks/workloads.hpp"

int main(int count, char** words) {
  using namespace heddle;
  if (count != 3) return 2;
  const std::uint64_t runs = std::stoull(words[2]);
  const Report report = check(bench::buffer<bench::RealThreads>,
                              {.runs = runs, .seed = 1, .strategy = words[1], .out = ""});
  return report.passed() && report.runs == runs ? 0 : 1;
}
