// What happened in one run, in words. Only a run that is replayed for a report keeps one.
#pragma once

#include <array>
#include <cstdint>
#include <heddle/clock.hpp>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "kernel/choice.hpp"
#include "kernel/mention.hpp"
#include "kernel/task.hpp"

namespace heddle::detail {

/// Return addresses, innermost first.
using Backtrace = std::vector<std::uintptr_t>;

/// Begins the note of an operation that did not take the latest store of an atomic.
inline constexpr std::string_view weak_memory_prefix = "weak memory: ";

/// What an event is to the reader of a story.
enum class EventRole : std::uint8_t {
  none,
  detail,      ///< Left out of a story unless asked for: a read of the clock, or an inner lock.
  send,        ///< Of a message.
  receive,     ///< Of a message. A duplicate has several, and a lost one has none.
  crash,       ///< A node crashes or is killed, or the power fails.
  lost_write,  ///< What had been written did not outlast a crash.
  race,        ///< One of the two accesses of a data race or a use after free.
};
inline constexpr std::array<std::string_view, 7> event_role_names{
    "", "detail", "send", "receive", "crash", "lost_write", "race"};

/// A call in the history that a check of linearizability could not put in order.
struct ClientCall {
  TaskId task = 0;
  std::string text{};          ///< "write 3"
  std::string result{};        ///< Empty if it has not returned, or its outcome is unknown.
  std::uint64_t began = 0;     ///< The step.
  std::uint64_t returned = 0;  ///< The step; 0 if it is still open.
  bool is_unexplained = false;
};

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
  std::vector<Mention> mentions{};  ///< In order.
  EventRole role = EventRole::none;
  std::uint64_t message = 0;  ///< For the events of a message, the step that sent it.
};

/// A quantity over the steps of a run.
struct Plot {
  std::string name;
  std::optional<double> limit{};
  std::vector<std::pair<std::uint64_t, double>> points{};  ///< From each step on, each a change.
};

/// A call or a pause that the search has picked for a scenario's `explore`.
struct ExploredStep {
  std::uint32_t place = 0;  ///< Which `explore` of the scenario.
  std::string actor;
  std::uint32_t visit = 0;  ///< The same for the steps of one go at an `explore`.
  std::string text;         ///< As a scenario would write it.
};

struct Journal {
  std::vector<JournalEntry> entries;
  std::vector<Plot> plots;
  std::vector<std::string> task_names;
  /// Entries and outcomes refer to a backtrace by its index here. The first is empty.
  std::vector<Backtrace> backtraces{Backtrace()};
  std::vector<ExploredStep> explored;
  std::vector<ClientCall> calls;          ///< In the order in which they began.
  std::vector<Mention> failure_mentions;  ///< Within the outcome's message.
  bool is_inspecting = false;  ///< It stays set if the run crashes in `JournalWriter::inspect`.
};

}  // namespace heddle::detail
