// What goes into a run, and what comes out.
#pragma once

#include <cstdint>
#include <functional>
#include <heddle/clock.hpp>
#include <heddle/fault.hpp>
#include <string>
#include <vector>

#include "kernel/choice.hpp"
#include "kernel/task_state.hpp"

namespace heddle::detail {

using Body = std::function<void()>;

/// Everything but the choices that decides how a run goes. Traces store it.
struct Rules {
  std::uint64_t max_steps = 1'000'000;
  Nanos start = default_start;
  std::uint64_t stack_size = std::uint64_t{1} << 20;
  bool spurious_wakeups = true;
  std::vector<std::string> muted{};  ///< Properties that are not checked.
  Nanos max_stall = 0;
  std::vector<Fault> faults{};

  // For instrumented code.
  bool races = true;  ///< Whether data races are reported.
  std::vector<std::string> suppressions{};
  /// Places in the code that have been seen to race, and so are steps. Sorted.
  std::vector<std::uint64_t> racy_places{};
};

enum class Ending : std::uint8_t {
  passed,
  failed,
  stopped,       ///< By the strategy.
  discarded,     ///< A precondition did not hold.
  uncontrolled,  ///< The program did something that heddle cannot control.
};

/// A task that had not finished when the run failed.
struct Unfinished {
  TaskId task = 0;
  std::string doing;  ///< "waits for mutex accounts, held by b"
  std::uint32_t backtrace = 0;
  const Site* site = nullptr;
  std::optional<TaskId> waits_for{};
};

struct TaskLabel {
  std::string name;
  std::uint64_t key = 0;
};

struct Situation {
  std::string name;
  bool reached = false;
};

struct Outcome {
  Ending ending = Ending::passed;
  std::uint64_t steps = 0;
  std::vector<Choice> choices;
  /// Of the earlier choices of a very long run, if its strategy let the kernel forget them.
  ChoiceDigest forgotten;
  bool cut_short = false;             ///< Some task had not finished.
  bool path_overrun = false;          ///< A generator lacked the shrink that a choice asked for.
  std::vector<Situation> situations;  ///< All that any run so far has named.

  // The rest describes a failure.
  std::string property;
  std::string message;
  std::uint32_t backtrace = 0;
  const Site* site = nullptr;
  /// For a deadlock, a leak or the step limit: the tasks that the message is about.
  std::vector<Unfinished> culprits;
  std::vector<TaskLabel> tasks;

  // For instrumented code.
  std::vector<Unfinished> stacks;  ///< Where every unfinished task stood.
  std::vector<std::uint64_t> new_racy_places;
  std::string output;

  [[nodiscard]] std::uint64_t digest() const {
    ChoiceDigest all = forgotten;
    all.add(choices);
    return derive(all.state[0] + all.count, all.state[1]);
  }
  [[nodiscard]] bool failed() const { return ending == Ending::failed; }
};

}  // namespace heddle::detail
