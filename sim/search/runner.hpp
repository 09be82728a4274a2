#pragma once

#include <algorithm>
#include <utility>

#include "kernel/kernel.hpp"

namespace heddle::detail {

/// Runs one program as often as it is asked to. Searching, shrinking and replay know no more of
/// the program than this.
class Runner {
 public:
  virtual ~Runner() = default;
  /// The outcome is valid until the next run.
  virtual const Outcome& run(Strategy& strategy, Journal* journal) = 0;
  virtual Rules& rules() = 0;

  /// Makes the accesses that raced in `outcome` steps from now on. True if there were any, and
  /// choices recorded so far then no longer fit.
  bool learn_from(const Outcome& outcome) {
    std::vector<std::uint64_t>& places = rules().racy_places;
    for (const std::uint64_t place : outcome.new_racy_places)
      places.insert(std::ranges::upper_bound(places, place), place);
    return !outcome.new_racy_places.empty();
  }
};

/// Runs a body in this process.
class BodyRunner final : public Runner {
 public:
  BodyRunner(Body body, Rules rules, void (*interpret_exception)(Kernel&) = nullptr)
      : body_(std::move(body)), kernel_(std::move(rules)) {
    kernel_.interpret_exception = interpret_exception;
  }
  const Outcome& run(Strategy& strategy, Journal* journal) override {
    return kernel_.run(body_, strategy, journal);
  }
  Rules& rules() override { return kernel_.rules(); }

 private:
  Body body_;
  Kernel kernel_;
};

}  // namespace heddle::detail
