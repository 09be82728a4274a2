// Runs generated programs on instrumented atomics, and compares their results with a brute-force
// enumeration of the memory model. The argument says how many.
#include <cstdio>
#include <heddle/heddle.hpp>
#include <thread>

#include "../../../sim/memory/litmus_for_test.hpp"

using namespace heddle::litmus;

namespace {

Result run_once(const Program& program) {
  std::array<std::atomic<int>, 2> atomics{};
  std::vector<Result> seen(program.size());
  std::vector<std::thread> threads;
  threads.reserve(program.size());
  for (std::size_t thread = 0; thread < program.size(); ++thread) {
    threads.emplace_back([&, thread] {
      for (const Instruction& each : program[thread])
        seen[thread].push_back(carry_out(each, atomics, std::atomic_thread_fence));
    });
  }
  for (std::thread& thread : threads) thread.join();
  Result result;
  for (const Result& part : seen) result.insert(result.end(), part.begin(), part.end());
  for (const std::atomic<int>& atomic : atomics) result.push_back(atomic.load(relaxed));
  return result;
}

}  // namespace

int main(int /*count*/, char** words) {
  std::mt19937 rng(2);
  for (int left = std::stoi(words[1]); left != 0; --left) {
    const Program program = generate(rng, 5);
    const Allowed allowed = Enumeration(program).allowed;
    const heddle::Report report = heddle::check(
        [&] {
          const Result result = run_once(program);
          heddle::require(allowed.by_cxx20.contains(result), "allowed");
          for (const Result& each : allowed.in_causal_order)
            heddle::sometimes(each == result, fmt::format("{}", fmt::join(each, " ")));
        },
        {.runs = 1'000'000, .seed = 1, .strategy = "exhaustive", .out = ""});
    if (report.passed() && !report.has_gaps()) continue;
    std::puts((text_of(program) + report.text).c_str());
    return 1;
  }
}
