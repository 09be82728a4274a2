// For tests that have only the kernel to work with.
#pragma once

#include <heddle/atomic.hpp>
#include <heddle/choose.hpp>
#include <heddle/condition_variable.hpp>
#include <heddle/event.hpp>
#include <heddle/on_exit.hpp>
#include <heddle/queue.hpp>
#include <heddle/semaphore.hpp>
#include <heddle/task_local.hpp>
#include <mutex>
#include <set>
#include <string>
#include <testing/catch.hpp>

#include "runner/in_process_runner.hpp"
#include "search/search.hpp"

namespace heddle::testing {

using namespace std::chrono_literals;

/// "passed", or the first failure as "property: message; task waits for ...".
inline std::string verdict(const detail::Body& body, const detail::Rules& rules = {},
                           const std::string& strategy = "random", std::uint64_t runs = 200) {
  detail::InProcessRunner runner(body, rules);
  const auto failure = detail::search(runner, {strategy, 1, runs}).failure;
  if (!failure) return "passed";
  std::string text = failure->property + ": " + failure->message;
  for (const auto& culprit : failure->culprits) {
    text += "; " + failure->tasks[culprit.task].name + ' ' + culprit.doing;
  }
  return text;
}

inline const detail::RunResult& replay(detail::Runner& runner,
                                       std::span<const detail::Choice> choices,
                                       std::span<const detail::TaskLabel> tasks = {}) {
  return runner.run({detail::ReplayedRun{choices, tasks}});
}

/// Every result that `body` gives in some run.
template <class Body>
auto outcomes(Body body, const detail::Rules& rules = {}) {
  std::set<decltype(body())> seen;
  CHECK(verdict([&] { seen.insert(body()); }, rules, "random", 500) == "passed");
  return seen;
}

inline Clock::duration elapsed() {
  return Clock::duration(detail::peek_time() - detail::default_start);
}

}  // namespace heddle::testing
