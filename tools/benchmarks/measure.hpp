#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace heddle::bench {

// The folders of the built programs and of the benchmarks' sources, each with a slash at the end.
inline const std::string built = HEDDLE_BIN;
inline const std::string sources = HEDDLE_BENCHMARKS;

/// Does this many runs of a workload.
using Workload = std::function<void(std::uint64_t runs)>;

struct Contender {
  std::string name;
  Workload workload;
};

/// Prints each contender's runs a second, and its ratio to the first. Their samples are
/// interleaved, so that a busy moment on the machine hits them all.
void compare(const std::string& title, const std::vector<Contender>& contenders,
             double seconds_each = 0.3);

/// A program whose last argument says how often to do something.
struct Repeater {
  /// The median, the lowest and the highest.
  [[nodiscard]] std::string figures() const;

  std::string name;
  std::vector<std::string> command;  ///< Without that argument.
  int repeats = 0;
  std::vector<double> nanoseconds{};  ///< For one repeat, sorted.
};

/// Takes their samples by turns, and leaves out the time that each takes for no repeats.
void time_repeats(std::vector<Repeater>& all);

Workload checked(void (*body)(), const char* strategy);

/// Runs a program to its end, and gives the most memory that it held, in KiB.
long start(std::vector<std::string> command);

// The sections.
void cluster();
void compiling();
void computing();
void deep();
void disk();
void meters();
void network();
void interpreter();
void search();
void speed();
void starting();
void steps();
void sweep();

}  // namespace heddle::bench
