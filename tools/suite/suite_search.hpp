#pragma once

#include <functional>
#include <vector>

#include "cli/results.hpp"
#include "cli/search_pool.hpp"
#include "suite/suite.hpp"

namespace heddle::detail {

/// Searches the tests of a suite, several at once. One that needs what heddle cannot control is
/// then run natively.
class SuiteSearch {
 public:
  /// Gets the index of a test and its result, as each ends.
  using Listener = std::function<void(std::size_t index, Result result)>;

  /// `results` gets the errors, and the tests that an interruption keeps from starting.
  SuiteSearch(const Suite& suite, const Arguments& arguments, Results& results,
              SearchPool::Plan plan);

  /// Gives each test one run. That settles most of them, and it returns the others.
  std::vector<std::size_t> try_all(const Listener& listener);
  /// Gives each of these tests its runs, or its share of the time.
  void search(const std::vector<std::size_t>& tests, const Listener& listener);

  [[nodiscard]] std::vector<std::size_t> all_tests() const;

 private:
  void run_all(const std::vector<std::size_t>& tests, bool is_trial, const Listener& listener);
  void start(std::size_t index, std::size_t tests_left, bool is_trial);
  [[nodiscard]] Result confirm_natively(std::size_t index, Result result) const;

  const Suite& suite_;
  Results& results_;
  ProcessLimits limits_;
  std::uint64_t runs_;
  std::size_t jobs_;
  bool has_budget_;  ///< The user has given one.
  SearchPool pool_;
};

}  // namespace heddle::detail
