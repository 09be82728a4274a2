#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "kernel/journal.hpp"
#include "kernel/step_observer.hpp"

namespace heddle::detail {

/// Writes a run's steps into a journal, with what the primitives have to say about them.
class JournalWriter final : public StepObserver {
 public:
  /// Becomes the journal of `run`. Backtraces are slow to take, so the middle of a run with very
  /// many `expected_steps` goes without.
  JournalWriter(Execution& run, Journal& journal, bool takes_backtraces,
                std::uint64_t expected_steps);

  /// Adds a line of its own to the current step.
  void note(std::string text);
  void note_fault(std::string text);
  /// For what no task does. It is shown as the body's.
  void note_event(std::string text);
  /// For a fault that is about what was done earlier, at the backtrace with this index.
  void note_fault(std::string text, std::uint32_t backtrace, std::vector<Mention> mentions = {});
  [[nodiscard]] bool ends_in_fault() const { return journal_.entries.back().is_fault; }
  /// Appends to the text of the last line.
  void describe_step(std::string_view detail);
  /// Replaces the text of the last line.
  void rename_step(std::string text);
  void plot(std::string_view name, double value, std::optional<double> limit);
  [[nodiscard]] std::vector<ExploredStep>& explored() { return journal_.explored; }

  /// False for a journal that is only compared with another. It then has no plots either.
  [[nodiscard]] bool takes_backtraces() const { return takes_backtraces_; }
  /// Takes the caller's backtrace, and gives its index in the journal.
  std::uint32_t capture_backtrace();
  std::uint32_t add_backtrace(Backtrace frames);
  /// The index of the backtrace at which `task` announced its pending step.
  [[nodiscard]] std::uint32_t backtrace_of(const TaskState& task) const {
    return task.id < task_backtraces_.size() ? task_backtraces_[task.id] : 0;
  }

 private:
  void on_spawn(const TaskState& task) override;
  void before_step(const TaskState& task, Op next) override;
  void on_step(const TaskState& task) override;
  JournalEntry& add_entry(const TaskState& task, std::string text, std::uint32_t backtrace);

  Execution& run_;
  Journal& journal_;
  bool takes_backtraces_;
  std::uint64_t expected_steps_;
  std::map<Backtrace, std::uint32_t> backtrace_indices_{{{}, 0}};
  std::vector<std::uint32_t> task_backtraces_;
};

}  // namespace heddle::detail
