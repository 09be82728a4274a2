#pragma once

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
  [[nodiscard]] virtual const Rules& rules() const = 0;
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
  [[nodiscard]] const Rules& rules() const override { return kernel_.rules(); }

 private:
  Body body_;
  Kernel kernel_;
};

}  // namespace heddle::detail
