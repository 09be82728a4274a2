#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "kernel/journal.hpp"
#include "kernel/lock_log.hpp"
#include "kernel/object_names.hpp"
#include "kernel/step_observer.hpp"

namespace heddle::detail {

/// Writes a run's steps into a journal, with what the primitives have to say about them.
class JournalWriter final : public StepObserver {
 public:
  /// Becomes the journal of `run`, which is expected to make these choices. Backtraces are slow to
  /// take, so the middle of a very long run has only each task's last. Without `variables`, the
  /// program's memory is not inspected at all.
  JournalWriter(Execution& run, Journal& journal, bool takes_backtraces,
                std::span<const Choice> expected, VariableFinder* variables);

  /// Adds a line of its own to the current step.
  JournalEntry& note(std::string text);
  JournalEntry& note_fault(std::string text);
  /// For what no task does. It is shown as the body's.
  void note_event(std::string text);
  /// For what was done earlier, at the backtrace with this index.
  JournalEntry& note(std::string text, std::uint32_t backtrace);
  JournalEntry& note_fault(std::string text, std::uint32_t backtrace,
                           std::vector<Mention> mentions = {});
  /// Adds a line for what `task` did when the journal had `moment` entries.
  JournalEntry& insert_note(std::size_t moment, TaskId task, std::string text,
                            std::uint32_t backtrace);
  /// The current task has released `lock`, with no step for that.
  void note_release(const Object& lock);
  [[nodiscard]] bool ends_in_fault() const { return journal_.entries.back().is_fault; }
  /// Appends to the text of the last line.
  void describe_step(std::string_view detail);
  /// Replaces the text of the last line.
  JournalEntry& rename_step(std::string text);
  /// Puts `name` in the place of the number of `object`, in the lines from `moment` on.
  void rename_object(const Object& object, const std::string& name, std::size_t moment);
  /// The line of the current step itself.
  JournalEntry& current_step();
  void plot(std::string_view name, double value, std::optional<double> limit);
  [[nodiscard]] Journal& written() { return journal_; }
  [[nodiscard]] std::vector<ExploredStep>& explored() { return journal_.explored; }
  [[nodiscard]] std::size_t moment() const { return journal_.entries.size(); }

  /// Calls `look`, which reads the program's variables or calls its code, unobserved.
  void inspect(const std::function<void()>& look);

  /// False for a journal that is only compared with another. It then has no plots either.
  [[nodiscard]] bool takes_backtraces() const { return takes_backtraces_; }
  /// Takes the caller's backtrace, and gives its index in the journal.
  std::uint32_t capture_backtrace();
  std::uint32_t add_backtrace(Backtrace frames);
  /// The index of the backtrace at which `task` announced its pending step.
  [[nodiscard]] std::uint32_t backtrace_of(const TaskState& task) const {
    return task.id < task_backtraces_.size() ? task_backtraces_[task.id] : 0;
  }

  // These two stay empty in a journal that takes no backtraces.
  ObjectNames names;
  LockLog locks;

 private:
  void on_spawn(const TaskState& task) override;
  void before_step(const TaskState& task, Op next) override;
  void on_step(const TaskState& task) override;
  JournalEntry& add_entry(const TaskState& task, std::string text, std::uint32_t backtrace);
  /// Empty where no backtrace is wanted.
  [[nodiscard]] std::vector<LiveFrame> unwind() const;
  std::uint32_t add_backtrace(const std::vector<LiveFrame>& frames);

  Execution& run_;
  Journal& journal_;
  bool takes_backtraces_;
  bool may_inspect_;
  std::uint64_t expected_steps_ = 0;
  std::vector<std::uint64_t> last_steps_;  ///< The step that each task is expected to take last.
  std::map<Backtrace, std::uint32_t> backtrace_indices_{{{}, 0}};
  std::vector<std::uint32_t> task_backtraces_;
};

}  // namespace heddle::detail
