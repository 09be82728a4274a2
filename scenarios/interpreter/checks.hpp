#pragma once

#include <functional>
#include <list>
#include <string>
#include <vector>

#include "coverage/recorder.hpp"
#include "interpreter/evaluate.hpp"

namespace heddle::detail {

/// Compares the observables of one run with what its scenario expects: now, by some time, or all
/// the while. A check that fails ends the run.
class Checks {
 public:
  using Reader = std::function<Value(const Expectation&)>;

  Checks(Execution& run, CoverageRecorder& coverage, Reader reader)
      : run_(run), coverage_(coverage), reader_(std::move(reader)) {}

  void expect(const Expectations& expectations, const Scope& scope);
  /// For a branch, which is no check.
  bool hold(const Expectations& expectations, const Scope& scope);
  void eventually(const Eventually& step, const Scope& scope, Nanos span);
  void throughout(const Throughout& step, const Scope& scope, Nanos span);
  /// Looks between all steps, for as long as the result lives. The arguments must live as long.
  [[nodiscard]] std::list<Watch> always(const Expectations& expectations, const Scope& scope);

  /// Fails the run as `expect`, unless a property fails first.
  [[noreturn]] void fail_expectation(std::string message);
  /// From now on a check that fails is taken to follow from this error, which is reported instead.
  void blame(std::string error, const Site* site) {
    error_ = std::move(error);
    error_site_ = site;
  }
  /// For when every task is blocked: ends a timed check that is at its limit, if there is one.
  bool end_one_wait();

 private:
  using Values = std::vector<Value>;

  Values read(const Expectations& expectations);
  /// Calls `look` with the values between all steps, except when they are missing or half changed.
  std::list<Watch> watch(const Expectations& expectations,
                         const std::function<void(const Values&)>& look);
  /// Returns once all that is due now has happened, or `over` has opened.
  void wait_out_the_instant(Object& object, Gate& over);
  void mark_reached(const Expectations& expectations);
  void fail_in_watch(const Expectation& expectation, const std::string& message);

  Execution& run_;
  CoverageRecorder& coverage_;
  Reader reader_;
  std::vector<Gate*> at_limit_;
  std::string error_;
  const Site* error_site_ = nullptr;
};

}  // namespace heddle::detail
