// What a sweep and its workers tell each other, one line of JSON at a time.
#pragma once

#include <cstdint>
#include <heddle/check.hpp>
#include <map>
#include <set>
#include <string>
#include <tuple>
#include <vector>

#include "search/epochs.hpp"
#include "search/run_counts.hpp"

namespace heddle::detail {

/// A scenario, a check or a program that a sweep searches.
struct CaseInfo {
  std::string name;
  std::string title;        ///< With its file and settings.
  std::string fingerprint;  ///< Of all that decides its runs, but for the seed.
  std::string strategy;
  std::uint64_t runs = 0;  ///< That it asks for.
  std::string expect_failure{};
  std::string known_bug{};
  std::vector<std::string> faults{};  ///< That it turns on by name.
};

/// Of the runs that fail for one cause, the one with the lowest rank is kept. That does not depend
/// on the order in which they are made, so any split of a sweep keeps the same one.
using Rank = std::tuple<bool, std::uint64_t, std::uint64_t>;  ///< From a hint, steps, run.

struct Finding {
  std::uint64_t count = 0;  ///< Runs that failed this way.
  // The rest is empty if the sweep has a better one already.
  Rank rank{};
  std::string property{};
  std::string message{};
  std::string story{};
  std::uint64_t steps = 0;
  std::uint64_t preemptions = 0;
  std::string file{};     ///< The name of its trace.
  std::string content{};  ///< The trace, until it has been saved.
};

/// What some runs of one case have shown. Tallies add up in any order.
struct Tally : RunCounts {
  static constexpr std::size_t sketch_size = 1024;
  static constexpr std::uint32_t behaviours = 1 << 20;

  void add(Tally other);
  void add_expected_failures(std::uint64_t count, const std::string& message);
  void add_to_sketch(std::uint64_t run_digest);
  /// `run` has shown a behaviour, which is a number below `behaviours`.
  void add_behaviour(std::uint32_t behaviour, std::uint64_t run);
  /// Whether the second half of the runs has shown a behaviour that the first did not.
  [[nodiscard]] bool is_still_finding() const;
  /// Exact up to the size of the sketch, and within about 5% beyond.
  [[nodiscard]] std::uint64_t distinct_runs() const;

  std::uint64_t expected_failures = 0;
  std::string expected_message;    ///< Of those failures, the first in the alphabet.
  std::set<std::uint64_t> sketch;  ///< The lowest digests of runs, cut to 53 bits for JSON's sake.
  /// The behaviours with the lowest numbers, as many as a sketch holds, each with its first run.
  std::map<std::uint32_t, std::uint64_t> first_runs;
  std::uint64_t last_run = 0;               ///< The highest number of any run.
  std::map<std::string, Finding> findings;  ///< By cause.
  std::vector<Warning> warnings;
  std::string assumes;  ///< What `exhausted` takes for granted.
};

struct Job {
  enum class Kind : std::uint8_t { list, hints, batches, exhaustive };
  Kind kind = Kind::list;
  std::size_t index = 0;  ///< Of the case.
  std::string name{};
  std::string expect_failure{};
  std::uint64_t seed = 0;
  std::uint64_t first_batch = 0;
  std::uint64_t stride = 1;
  std::uint64_t batches = 0;
  std::uint64_t run_limit = 0;  ///< No run has this index or a higher one.
  double seconds = 0;           ///< If not 0, the job ends after about this long.
  /// If not 0, it ends after this long even within a batch, and reports the behaviour that it saw.
  double most_seconds = 0;
  std::map<std::string, Rank> known{};
  /// By epoch, all its batches are of one epoch.
  Learning learning = Learning::none;
  std::uint64_t first_own_batch = 0;  ///< For the coordinator alone.
};

struct Answer {
  std::vector<CaseInfo> cases;  ///< For a list.
  Tally tally;
  std::uint64_t batches = 0;  ///< That were done.
  std::vector<std::uint16_t> behaviours;
  std::vector<std::string> errors;
  bool retires = false;  ///< A crash may have damaged the worker, which now ends.
};

std::string encode(const Job& job);
std::string encode(const Answer& answer);
// Decoding throws `InputError` for a line that cannot be read.
Job decode_job(const std::string& line);
Answer decode_answer(const std::string& line);

}  // namespace heddle::detail
