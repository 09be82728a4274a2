// The story of one run. It is kept only for the run that is reported.
#pragma once

#include <cstdint>
#include <heddle/clock.hpp>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "kernel/choice.hpp"
#include "kernel/task_state.hpp"

namespace heddle::detail {

/// Return addresses, innermost first.
using Backtrace = std::vector<std::uintptr_t>;

struct JournalEntry {
  bool is_step = true;     ///< Otherwise a note, made during the step before it.
  bool is_fault = false;   ///< A note that a fault has struck.
  std::uint64_t step = 0;  ///< From 1.
  Nanos elapsed = 0;
  TaskId task = 0;
  std::string text;
  std::uint32_t backtrace = 0;
  const Site* site = nullptr;
  std::uint64_t woken_by = 0;
};

/// A quantity over the steps of a run.
struct Plot {
  std::string name;
  std::optional<double> limit{};
  std::vector<std::pair<std::uint64_t, double>> points{};  ///< From each step on, each a change.
};

class Journal {
 public:
  /// Backtraces are slow to take, so the middle of a very long run goes without.
  explicit Journal(std::uint64_t expected_steps = 0) : expected_steps_(expected_steps) {}

  static Journal without_backtraces() {
    Journal journal;
    journal.traced_ = false;
    return journal;
  }

  /// The number of the caller's backtrace. 0 is the empty one.
  std::uint32_t capture(std::uint64_t step);
  std::uint32_t number_of(Backtrace frames);
  [[nodiscard]] bool traced() const { return traced_; }
  [[nodiscard]] const Backtrace& backtrace(std::uint32_t number) const {
    return *by_number_[number];
  }

  void plot(std::uint64_t step, std::string_view name, double value, std::optional<double> limit);

  std::vector<JournalEntry> entries;
  std::vector<Plot> plots;
  std::vector<std::string> task_names;

 private:
  std::uint64_t expected_steps_;
  bool traced_ = true;
  std::map<Backtrace, std::uint32_t> numbers_{{{}, 0}};
  std::vector<const Backtrace*> by_number_{&numbers_.begin()->first};
};

}  // namespace heddle::detail
