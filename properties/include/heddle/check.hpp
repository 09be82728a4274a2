#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <heddle/fault.hpp>
#include <map>
#include <optional>
#include <source_location>
#include <string>
#include <vector>

namespace heddle {

/// The environment (`HEDDLE_SEED`, `HEDDLE_RUNS` and so on) wins over what is set here.
struct Options {
  std::uint64_t runs = 1000;
  std::optional<std::uint64_t> seed{};  ///< Random if not given.
  std::string strategy = "auto";
  std::uint64_t max_steps = 1'000'000;  ///< In one run.
  std::string name{};                   ///< Ties the check to its traces.
  std::string out = "heddle-out";       ///< The folder for traces. Empty to save none.
  std::string regressions{};            ///< A folder of kept traces, which are tried first.
  std::optional<std::uint64_t> preemption_bound{};  ///< For the `exhaustive` strategy.
  std::uint64_t shrink_runs = 20'000;               ///< The shrinker's budget. 0 turns it off.
  bool spurious_wakeups = true;
  std::uint64_t stack_size = std::uint64_t{1} << 20;  ///< Of each task, in bytes.
  /// How long a task may be held up before a step, as on a loaded machine.
  std::chrono::nanoseconds max_stall{0};
  /// Which may strike. By default, every fault that the code asks about.
  std::vector<Fault> faults{{"*"}};
  bool races = true;           ///< Whether instrumented code reports data races.
  std::string suppressions{};  ///< A file that names races to leave unreported.
  std::uint32_t cpus = 4;      ///< How many processors instrumented code is told of.
  bool strict = false;         ///< Whether a warning leaves a passing search without a verdict.
  /// Whether each run of instrumented code changes only its own copy of the files. The faults
  /// `disk_full` and `io_error` of the command line turn it on.
  bool private_files = false;
  std::uint64_t max_disk = 512;  ///< How many MiB that copy may take.
  /// Real time after which the search ends, even if it has runs left. It makes one run at least.
  std::optional<std::chrono::nanoseconds> time_budget{};
  /// Whether each run is made in a copy of the process, so that it finds the globals as the check
  /// did. It is slower, and nothing that the body changes is seen afterwards.
  bool fork_runs = false;
  /// "weak" for the C++ memory model, or "sc" for sequential consistency. If empty, instrumented
  /// atomics are weak, and `heddle::Atomic` is not.
  std::string memory{};
};

enum class Verdict {
  passed,
  failed,
  inconclusive,  ///< heddle could not tell. `Report::reason` says why.
  skipped,       ///< A scenario with `skip` or `known_bug`. `Report::reason` has its text.
};

struct Failure {
  std::string property;
  std::string message;    ///< Further lines say where, and which tasks and faults had a part.
  std::uint64_t run = 0;  ///< Counts from 1; 0 if a saved failure led to it.
  std::uint64_t steps = 0;
  std::uint64_t preemptions = 0;
  std::string trace{};  ///< The path of the saved trace.
};

/// Something that a search could not see or did not do, so that a pass says less than it seems to.
struct Warning {
  std::string kind;     ///< Such as "uninstrumented".
  std::string name;     ///< Of what it is about, such as a library.
  std::string message;  ///< For people. It makes sense without the other two.
};

struct Report {
  [[nodiscard]] bool passed() const { return verdict == Verdict::passed; }
  /// Whether a pass leaves something out that the test asked for: a situation that no run reached,
  /// part of an exhaustive search, or what a warning names.
  [[nodiscard]] bool has_gaps() const;

  std::string name;
  Verdict verdict = Verdict::passed;
  std::uint64_t seed = 0;
  std::uint64_t runs = 0;
  std::uint64_t distinct_runs = 0;  ///< Exact up to 65,536, and within about 1% beyond.
  std::uint64_t steps = 0;
  bool exhausted = false;  ///< Every schedule and every choice was covered.
  std::string digest;      ///< Of all runs. One seed gives one digest.
  std::optional<Failure> failure;
  /// How many runs reached each situation that `sometimes` names.
  std::map<std::string, std::uint64_t> sometimes;
  std::string reason;   ///< Why there is no verdict, or why an exhaustive search is not exhausted.
  std::string text;     ///< The whole report, for people: `summary`, and then `details`.
  std::string summary;  ///< The verdict, what broke and the seed, in a few lines.
  /// For a failure, the table of its steps and how to replay it. Its lines must not be folded.
  std::string details;
  std::string replay_command;  ///< For a shell. Empty unless a trace was saved.
  std::vector<Warning> warnings;
  std::string assumes;  ///< What `exhausted` takes for granted. Empty unless that is true.
  std::string note;     ///< Why a pass has fewer runs than were asked for.
};

/// Runs `body` again and again, each time under another schedule, until a run fails. The body
/// must make all the state that it uses. Throws `std::runtime_error` for bad options.
[[nodiscard]] Report check(const std::function<void()>& body, const Options& options = {},
                           std::source_location where = std::source_location::current());

namespace detail {

/// `check` for a test framework, which knows a better name, and perhaps a seed from its own flags.
Report check_in(const std::string& test, std::optional<std::uint64_t> flag_seed,
                const std::function<void()>& body, const Options& options);

}  // namespace detail

}  // namespace heddle
