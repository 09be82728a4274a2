#pragma once

#include <functional>
#include <heddle/require.hpp>
#include <vector>

namespace heddle::detail {

/// Runs code that looks at the state of a run without changing it: the checks of `heddle::Watch`,
/// and the observables of a scenario. Such code takes no steps, and passes through held locks.
class Watches {
 public:
  using Check = std::function<void()>;

  explicit Watches(Execution& run) : run_(run) {}

  /// `check` must live until it is removed.
  void add(When when, const Check& check);
  void remove(const Check& check);
  [[nodiscard]] bool has(When when) const;
  /// Runs the checks that are due `when`. A failure ends the run, but this returns.
  void run(When when) {
    if (!entries_.empty()) run_entries(when);
  }
  /// Runs the checks that follow every step, and throws `RunEnded` if one fails.
  void require_all_hold();

  /// Calls `read` once. If it passed through a held lock, waits for the lock and starts again.
  void read_consistently(const std::function<void()>& read);

  /// Calls `read` for a report, which other runs may go without. So it numbers no object, and what
  /// it throws or finds wrong is ignored.
  void glance(const std::function<void()>& read);

  /// Whether a check or a read is under way.
  [[nodiscard]] bool active() const { return active_; }
  /// For a check that will never return, because its task has crashed.
  void abort() { active_ = false; }
  /// The active check passes through `gate`, open or not.
  void pass_through(Object& object, Gate& gate);
  /// The last check has passed through a held lock, so what it saw may be half changed.
  [[nodiscard]] bool met_held_lock() const { return held_lock_ != nullptr; }

  /// Marks a check that only samples values for the plots of a report. Since other runs do not make
  /// it, it must not number objects or fail.
  void set_plotting(bool plotting) { plotting_ = plotting; }
  [[nodiscard]] bool plotting() const { return plotting_; }
  /// Whether a failure just now would be a false alarm.
  [[nodiscard]] bool ignores_failure() const { return active_ && (plotting_ || met_held_lock()); }

 private:
  struct Entry {
    When when;
    const Check* check;
  };

  void run_entries(When when);
  void set_active(bool active);

  Execution& run_;
  bool active_ = false;
  bool plotting_ = false;
  std::vector<Entry> entries_;
  Object* held_lock_ = nullptr;
  Gate* held_lock_gate_ = nullptr;
};

}  // namespace heddle::detail
