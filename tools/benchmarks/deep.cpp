#include <algorithm>
#include <chrono>
#include <cstdio>
#include <stdexcept>

#include "benchmarks/bugs.hpp"
#include "benchmarks/deep_protocols.hpp"
#include "benchmarks/deep_structures.hpp"
#include "benchmarks/measure.hpp"
#include "runner/in_process_runner.hpp"
#include "search/search.hpp"

namespace heddle::bench {
namespace {

using detail::Learning;

constexpr std::uint64_t deep_runs = 100'000;

/// What `auto` has taken to find a failure, for each of some seeds.
struct Searches {
  Searches(const detail::Body& body, Learning learning, std::uint64_t seeds) {
    const auto began = std::chrono::steady_clock::now();
    for (std::uint64_t seed = 1; seed <= seeds; ++seed) {
      detail::InProcessRunner runner(body, {.max_steps = 20'000, .faults = {{"*"}}});
      const auto result =
          detail::search(runner, {.seed = seed, .runs = deep_runs, .learning = learning});
      runs.push_back(result.failure ? result.runs : UINT32_MAX);
      all_runs += static_cast<double>(result.runs);
      found += result.failure ? 1 : 0;
    }
    seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - began).count();
    std::ranges::sort(runs);
  }

  [[nodiscard]] std::string figures() const {
    const std::uint64_t median = (runs[(runs.size() - 1) / 2] + runs[runs.size() / 2] + 1) / 2;
    return fmt::format("{:>7} {:6} {:7.1f}", median > deep_runs ? "-" : std::to_string(median),
                       found, 1e6 * seconds / all_runs);
  }

  std::vector<std::uint64_t> runs;
  int found = 0;
  double all_runs = 0;
  double seconds = 0;
};

void compare_on_shallow_bugs() {
  double most_runs = 0;
  std::array<double, 2> seconds{};
  for (const auto& entry : shallow_bugs) {
    for (const int tasks : {10, 30, 100}) {
      const Searches blind([&] { entry.bug(tasks); }, Learning::none, 20);
      const Searches learning([&] { entry.bug(tasks); }, Learning::by_epoch, 20);
      most_runs = std::max(most_runs, learning.all_runs / blind.all_runs);
      seconds[0] += blind.seconds;
      seconds[1] += learning.seconds;
    }
  }
  fmt::print(
      "\nthe bugs of `search`, with learning against without (all runs of 20 seeds)\n"
      "  runs, in the worst row {:.2f}\n  time, in all rows      {:.2f}\n",
      most_runs, seconds[1] / seconds[0]);
}

}  // namespace

void deep() {
  fmt::print(
      "\nruns of auto to the first failure (10 seeds; - is none in {0})\n"
      "  {1:24} {2:>22}  {3:>22}\n  {1:24} {4}  {4}\n",
      deep_runs, "", "without learning", "with learning", " median  found  us/run");
  for (const auto& entry : {std::pair{"borrowed_link", &borrowed_link},
                            {"queue_with_right_of_way", &queue_with_right_of_way},
                            {"session_states", &session_states},
                            {"retries_past_the_window", &retries_past_the_window},
                            {"stack_with_short_tags", &stack_with_short_tags},
                            {"reader_phases", &reader_phases},
                            {"fragmented_heap", &fragmented_heap},
                            {"ballots_with_retries", &ballots_with_retries}}) {
    if (Searches([&] { entry.second(true); }, Learning::by_epoch, 1).found != 0)
      throw std::logic_error(fmt::format("{} fails though it is fixed", entry.first));
    const auto body = [&] { entry.second(false); };
    fmt::print("  {:24} {}  {}\n", entry.first, Searches(body, Learning::none, 10).figures(),
               Searches(body, Learning::by_epoch, 10).figures());
    std::fflush(stdout);
  }
  compare_on_shallow_bugs();
}

}  // namespace heddle::bench
