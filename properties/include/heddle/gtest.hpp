// HEDDLE_CHECK(body [, options]) for GoogleTest 1.10 and later, and its mocks.
#pragma once

#include <gtest/gtest-spi.h>
#include <gtest/gtest.h>

#include <filesystem>
#include <heddle/detail/assertion.hpp>
#include <heddle/heddle.hpp>
#include <iostream>
#include <optional>
#include <string>

// In an instrumented program: for the rest of the run, it is no step to lock this mutex.
extern "C" [[gnu::weak]] void heddle_hide_mutex(void* mutex) noexcept asm("__heddle_hide_mutex");
// GoogleMock's flag --gmock_catch_leaked_mocks, if the program has it.
extern "C" [[gnu::weak]] bool heddle_catches_leaked_mocks asm(
    "_ZN7testing30FLAGS_gmock_catch_leaked_mocksE");

namespace heddle::detail::gtest {

struct Results {
  testing::TestPartResultArray outside_runs;
};

/// While it lives, a failure that GoogleTest reports is that of the run, and not of the test.
class Interceptor final : public Results, testing::ScopedFakeTestPartResultReporter {
 public:
  Interceptor() : ScopedFakeTestPartResultReporter(INTERCEPT_ALL_THREADS, &outside_runs) {}

 private:
  void ReportTestPartResult(const testing::TestPartResult& result) override {
    if (!in_run()) return outside_runs.Append(result);
    if (result.skipped()) discard_run_and_return();
    if (!result.failed()) return;
    std::string message = result.summary();
    message.erase(message.find_last_not_of('\n') + 1);
    message.erase(0, message.find_first_not_of('\n'));
    if (result.file_name() != nullptr) {
      message =
          fmt::format("{}:{}: {}", std::filesystem::path(result.file_name()).filename().string(),
                      result.line_number(), message);
    }
    fail_assertion_and_return(std::move(message));
  }
};

/// A run that is cut short may never destroy its mocks, and GoogleMock goes on knowing them.
inline Report check_with_mocks(const std::string& name, std::optional<std::uint64_t> seed,
                               const std::function<void()>& body, const Options& options) {
  // GoogleMock takes this lock only for an address at which it knows of no mock. It is the first
  // member, after the pointer to the virtual functions.
  void* const lock = reinterpret_cast<void**>(testing::UnitTest::GetInstance()) + 1;
  Report report = check_in(
      name, seed,
      [&] {
        if (&heddle_hide_mutex != nullptr) heddle_hide_mutex(lock);
        body();
      },
      options);
  if (!report.passed() && &heddle_catches_leaked_mocks != nullptr)
    heddle_catches_leaked_mocks = false;
  return report;
}

struct Check {
  void run(const std::function<void()>& body, const Options& options = {}) const {
    const testing::UnitTest& all = *testing::UnitTest::GetInstance();
    const testing::TestInfo* test = all.current_test_info();
    const std::string name =
        test != nullptr ? fmt::format("{}.{}", test->test_suite_name(), test->name()) : file;
    const auto seed = has_flag("--gtest_random_seed")
                          ? std::optional<std::uint64_t>(all.random_seed())
                          : std::nullopt;
    Report report;
    std::vector<testing::TestPartResult> others;
    if (in_run()) {
      // It ends the run, and an interceptor would stay behind.
      report = check_in(name, seed, body, options);
    } else {
      const Interceptor interceptor;
      report = check_with_mocks(name, seed, body, options);
      for (int index = 0; index < interceptor.outside_runs.size(); ++index)
        others.push_back(interceptor.outside_runs.GetTestPartResult(index));
    }
    for (const testing::TestPartResult& other : others) {
      if (other.failed()) ADD_FAILURE_AT(other.file_name(), other.line_number()) << other.message();
    }
    if (!report.passed()) ADD_FAILURE_AT(file, line) << '\n' << report.text;
    if (report.has_gaps()) std::cout << report.text << std::flush;
  }

  const char* file;
  int line;
};

}  // namespace heddle::detail::gtest

// It takes no macro arguments, since GCC gives all the code in one the same source line.
#define HEDDLE_CHECK ::heddle::detail::gtest::Check{__FILE__, __LINE__}.run
