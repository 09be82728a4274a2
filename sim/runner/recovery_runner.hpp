#pragma once

#include <optional>

#include "runner/runner.hpp"

namespace heddle::detail {

/// Makes the runs of a program whose power may fail. The inner runner makes each boot, and this one
/// joins them, so that a search sees one run whose tasks and steps are counted through.
class RecoveryRunner final : public Runner {
 public:
  explicit RecoveryRunner(Runner& inner) : inner_(inner) {}

  RunResult& run(const Request& request) override;
  Rules& rules() override { return inner_.rules(); }

  /// What the last boot of the last run found. Null if that was the first.
  [[nodiscard]] const Remains* last_remains() const { return remains_ ? &*remains_ : nullptr; }

 private:
  /// Each makes one boot of such a run.
  RunResult& make_boot(SampledRun whole, Detail detail);
  RunResult& make_boot(const ReplayedRun& whole, Detail detail);
  RunResult& make_boot(const GuidedRun& whole, Detail detail);
  RunResult& make_boot(ExhaustiveRun whole, Detail detail);

  Runner& inner_;
  RunResult joined_;  ///< The boots so far.
  Boot boot_;         ///< The next.
  std::optional<Remains> remains_;
};

}  // namespace heddle::detail
