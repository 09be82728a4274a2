#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>

namespace heddle {

/// The environment (`HEDDLE_SEED`, `HEDDLE_RUNS` and so on) wins over what is set here.
struct Options {
  std::uint64_t runs = 1000;
  std::optional<std::uint64_t> seed{};  ///< Random if not given.
  std::string strategy = "auto";
  std::uint64_t max_steps = 1'000'000;  ///< In one run.
  std::string name{};                   ///< Ties the check to its traces.
  std::string out = "heddle-out";       ///< The folder for traces. Empty to save none.
  bool spurious_wakeups = true;
  std::uint64_t stack_size = std::uint64_t{1} << 20;  ///< Of each task, in bytes.
};

enum class Verdict {
  passed,
  failed,
  inconclusive,  ///< heddle could not tell. `Report::reason` says why.
};

struct Failure {
  std::string property;
  std::string message;
  std::uint64_t run = 0;  ///< Counts from 1.
  std::uint64_t steps = 0;
  std::uint64_t preemptions = 0;
  std::string trace{};  ///< The path of the saved trace.
};

struct Report {
  [[nodiscard]] bool passed() const { return verdict == Verdict::passed; }

  std::string name;
  Verdict verdict = Verdict::passed;
  std::uint64_t seed = 0;
  std::uint64_t runs = 0;
  std::uint64_t steps = 0;
  bool exhausted = false;  ///< Every schedule and every choice was covered.
  std::string digest;      ///< Of all runs. One seed gives one digest.
  std::optional<Failure> failure;
  std::string reason;
  std::string text;  ///< The whole report, for people.
};

/// Runs `body` again and again, each time under another schedule, until a run fails. The body
/// must make all the state that it uses.
[[nodiscard]] Report check(const std::function<void()>& body, const Options& options = {});

}  // namespace heddle
