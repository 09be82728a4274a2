// How a sweep scales with its workers and its length.
#include <fmt/format.h>

#include "benchmarks/measure.hpp"

namespace heddle::bench {
namespace {

long run_sweep(std::uint64_t runs, int jobs) {
  return start({built + "heddle", "sweep", sources + "../../scenarios/queue/many.yaml", "--seed",
                "1", "--out", "", "--runs", std::to_string(runs), "--jobs", std::to_string(jobs)});
}

}  // namespace

void sweep() {
  // Longer than the usual sample, which would be mostly starting up.
  constexpr double seconds = 2;
  compare("sweep",
          {{"one job", [](std::uint64_t runs) { run_sweep(runs, 1); }},
           {"two jobs", [](std::uint64_t runs) { run_sweep(runs, 2); }}},
          seconds);
  for (const std::uint64_t runs : {100'000, 1'000'000})
    fmt::print("  largest process at {:>7} runs: {} KiB\n", runs, run_sweep(runs, 2));
}

}  // namespace heddle::bench
