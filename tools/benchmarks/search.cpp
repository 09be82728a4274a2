#include <algorithm>
#include <cstdio>
#include <heddle/check.hpp>

#include "benchmarks/bugs.hpp"
#include "benchmarks/measure.hpp"

namespace heddle::bench {
namespace {

constexpr std::uint64_t max_runs = 5000;

/// The median over 20 seeds of the runs to the first failure. It is above `max_runs` if most seeds
/// found nothing.
std::uint64_t median_runs(void (*bug)(int), int tasks, const char* strategy) {
  std::vector<std::uint64_t> runs;
  for (std::uint64_t seed = 1; seed <= 20; ++seed) {
    // With no output folder, no saved failure can help.
    const Report report =
        check([&] { bug(tasks); },
              {.runs = max_runs, .seed = seed, .strategy = strategy, .out = "", .shrink_runs = 0});
    runs.push_back(report.failure ? report.failure->run : max_runs + 1);
  }
  std::ranges::sort(runs);
  return runs[10] > max_runs ? runs[10] : (runs[9] + runs[10] + 1) / 2;
}

}  // namespace

void search() {
  constexpr std::array strategies{"random", "pct", "pos", "surw", "hold_back", "auto"};
  fmt::print("\nruns to the first failure (median of 20 seeds; - is none in {})\n  {:30} tasks",
             max_runs, "bug (ordering constraints)");
  for (const char* strategy : strategies) fmt::print(" {:>9}", strategy);
  fmt::print("  auto/best\n");
  for (const auto& [name, bug] : shallow_bugs) {
    for (const int tasks : {10, 30, 100}) {
      fmt::print("  {:30} {:5}", name, tasks);
      std::vector<std::uint64_t> medians;
      for (const char* strategy : strategies) {
        medians.push_back(median_runs(bug, tasks, strategy));
        fmt::print(" {:>9}", medians.back() > max_runs ? "-" : std::to_string(medians.back()));
      }
      const std::uint64_t best = *std::min_element(medians.begin(), medians.end() - 1);
      fmt::print("  {:9.2f}\n", static_cast<double>(medians.back()) / static_cast<double>(best));
      std::fflush(stdout);
    }
  }
}

}  // namespace heddle::bench
