// Asking the search what a power loss takes, and saying so in the story.
#pragma once

#include <string>

#include "plain/thread.hpp"

namespace heddle::detail::plain::disk {

/// The call that has made a change, for reports.
struct Cause {
  static Cause now();

  std::uint64_t step = 0;
  std::uint32_t backtrace = 0;
};

/// Which of some changes a sampled run loses. Each loss is still a choice of its own, which can
/// shrink away. But drawn one by one, they would almost never be all, or the last few, or just one.
class LossPattern {
 public:
  enum class Shape : std::uint8_t { nothing, everything, tail, one, scattered };

  explicit LossPattern(Shape shape) : shape_(shape) {}
  explicit LossPattern(Rng& rng);

  /// Whether it loses that part of that change. Both count from the oldest, at 0.
  [[nodiscard]] bool loses(std::uint64_t change, std::uint64_t changes, std::uint64_t part = 0,
                           std::uint64_t parts = 1) const;

  /// Whether a file keeps its latest length whatever becomes of its data.
  bool keeps_length = false;

 private:
  [[nodiscard]] bool tears(std::uint64_t change, std::uint64_t part, std::uint64_t parts) const;

  Shape shape_;
  std::uint64_t seed_ = 0;
};

/// From 0, for no loss, to `bound`. A sampler takes `drawn`.
std::uint64_t choose_loss(FaultId fault, std::uint64_t drawn, std::uint64_t bound);

/// Counts a change as lost. `text` is called only for a report.
template <class Text>
void tell_loss(Cause cause, Text text) {
  Execution& run = this_thread->run;
  ++run.outcome.losses;
  if (run.reporting())
    run.journal->note_fault(text(), cause.backtrace).role = EventRole::lost_write;
}

}  // namespace heddle::detail::plain::disk
