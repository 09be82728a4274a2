// What comes out of a run.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "kernel/boot.hpp"
#include "kernel/choice.hpp"
#include "kernel/feature.hpp"
#include "kernel/mention.hpp"
#include "kernel/reach.hpp"
#include "kernel/rules.hpp"
#include "kernel/task.hpp"

namespace heddle::detail {

enum class Ending : std::uint8_t {
  passed,
  failed,
  stopped,       ///< By the strategy.
  discarded,     ///< A precondition did not hold.
  uncontrolled,  ///< The program did something that heddle cannot control.
};

/// What a task was doing when the run failed.
struct TaskActivity {
  TaskId task = 0;
  std::string doing;            ///< "waits for mutex accounts, held by b"
  std::uint32_t backtrace = 0;  ///< An index into the journal's backtraces.
  const Site* site = nullptr;
  std::optional<TaskId> waits_for{};
  std::uintptr_t pc = 0;   ///< Of a racing access. It is known without a journal.
  std::uint64_t step = 0;  ///< Of such an access.
  std::vector<Mention> mentions{};
};

struct TaskLabel {
  std::string name;
  std::uint64_t key = 0;
};

/// What the race detector needs to know of a function on the stack of an access.
enum class FrameKind : std::uint8_t { ordinary, suppressed, destructor };

/// So many threads at most are made once for all forked runs. A run makes further ones itself.
inline constexpr std::uint32_t most_prepared_threads = 512;

struct Outcome {
  [[nodiscard]] std::uint64_t digest() const {
    ChoiceDigest all = forgotten;
    all.add(choices);
    return derive(all.state[0] + all.count, all.state[1]);
  }
  [[nodiscard]] bool failed() const { return ending == Ending::failed; }

  Ending ending = Ending::passed;
  bool cut_short = false;     ///< Some task had not finished.
  bool path_overrun = false;  ///< A generator lacked the shrink that a choice asked for.
  /// The run's process was killed for taking too long or too much memory. Another such run would
  /// take as long to stop.
  bool over_limit = false;
  std::uint64_t steps = 0;
  std::vector<Choice> choices;
  /// The digest of the choices before `choices`, if the run was very long and need not keep them.
  ChoiceDigest forgotten;
  std::vector<Situation> situations;
  Reach reach;
  std::vector<Feature> features;  ///< Only if the search has asked for them.

  // For a failure.
  std::string property;
  std::string message;
  std::uint32_t backtrace = 0;  ///< An index into the journal's backtraces.
  const Site* site = nullptr;
  /// For a deadlock, a leak, a race or the step limit: the tasks that the message is about.
  std::vector<TaskActivity> culprits;
  std::vector<TaskLabel> tasks;

  // For instrumented code.
  std::vector<TaskActivity> stacks;  ///< Where every unfinished task stood at a failure.
  bool hurried = false;              ///< Time has passed while threads were busy or spinning.
  ExtraSteps new_extra_steps;        ///< What this run has shown should be steps too.
  /// Return addresses that this run had to look up in the debug information, which is slow.
  std::vector<std::pair<std::uintptr_t, FrameKind>> new_frame_kinds;
  std::string output;  ///< What a whole program printed.
  /// The parts of a whole program that only this run could show to be without instrumentation.
  std::vector<std::string> uninstrumented;
  std::vector<std::string> changed_files;  ///< The first few real ones.
  bool had_no_choice = false;  ///< Every sampled run of this whole program goes the same way.
  std::uint32_t threads_at_once = 0;  ///< Up to `most_prepared_threads`.

  // For a whole program whose power may fail.
  std::optional<Remains> remains;  ///< If that is how a boot has ended.
  PowerPoints power_points{};
  std::uint64_t losses = 0;  ///< Of the power, and of writes and names that were not durable.
};

}  // namespace heddle::detail
