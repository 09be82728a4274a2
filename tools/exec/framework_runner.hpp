#pragma once

#include "format/input_error.hpp"
#include "runner/runner.hpp"

namespace heddle::detail {

struct NoTestRan : InputError {
  NoTestRan() : InputError("nothing to run: the program's arguments pick none of its tests") {}
};

/// Its message is the test's reason.
struct TestSkipped : InputError {
  using InputError::InputError;
};

/// Reads what a test suite prints in its first run, since it exits with 0 even if it has tested
/// nothing. Throws `NoTestRan`, or for a single test `TestSkipped`.
class FrameworkRunner final : public Runner {
 public:
  FrameworkRunner(Runner& inner, Framework framework) : inner_(inner), unread_(framework) {}

  RunResult& run(const Request& request) override;
  Rules& rules() override { return inner_.rules(); }

 private:
  Runner& inner_;
  Framework unread_;  ///< `none` once a run has been read.
};

}  // namespace heddle::detail
