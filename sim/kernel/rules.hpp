#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <heddle/clock.hpp>
#include <heddle/fault.hpp>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace heddle::detail {

/// Operations of instrumented code that are steps only once a run has shown that their order
/// matters.
struct ExtraSteps {
  [[nodiscard]] bool empty() const {
    return !unlocks && !patient && !stale_reads && racing_accesses.empty();
  }
  [[nodiscard]] bool has_access(std::uint64_t code_offset) const {
    return std::ranges::binary_search(racing_accesses, code_offset);
  }
  void add_access(std::uint64_t code_offset) {
    if (!has_access(code_offset))
      racing_accesses.insert(std::ranges::upper_bound(racing_accesses, code_offset), code_offset);
  }
  void add(const ExtraSteps& more) {
    unlocks |= more.unlocks;
    patient |= more.patient;
    stale_reads |= more.stale_reads;
    for (const std::uint64_t code_offset : more.racing_accesses) add_access(code_offset);
  }
  friend bool operator==(const ExtraSteps&, const ExtraSteps&) = default;

  /// Only a lock that can fail can tell whether another thread is just about to unlock. So
  /// unlocking a mutex is a step once the program has been seen to try one.
  bool unlocks = false;
  /// Where in the code the accesses are that have raced without being reported. Sorted.
  std::vector<std::uint64_t> racing_accesses{};
  /// Busy threads get far more steps before a deadline comes, because a run has failed only for
  /// lack of them.
  bool patient = false;
  /// Weak atomics keep their older stores, and a sequentially consistent fence is a step, because a
  /// run has had an operation that might have read one.
  bool stale_reads = false;
};

/// Which atomics follow the C++ memory model. The others are sequentially consistent.
enum class WeakAtomics : std::uint8_t { none, instrumented, all };
inline constexpr auto weak_atomics_names =
    std::to_array<std::string_view>({"none", "instrumented", "all"});

inline constexpr std::uint32_t most_cpus = 1024;
/// Tells the libraries of a plain program the number of processors before there is any run.
inline constexpr const char* cpus_at_start_variable = "HEDDLE_CPUS_AT_START";

inline constexpr std::uint64_t most_disk = 1 << 20;  ///< In MiB.
/// What a disk may lose when the power fails.
enum class DiskModel : std::uint8_t { posix, ext4 };
inline constexpr auto disk_model_names = std::to_array<std::string_view>({"posix", "ext4"});

/// The test framework of a whole program.
enum class Framework : std::uint8_t { none, gtest, catch2, catch2_v3, doctest };
inline constexpr auto framework_names =
    std::to_array<std::string_view>({"none", "gtest", "catch2", "catch2_v3", "doctest"});

/// Everything but the choices that decides how a run goes. Traces store it.
struct Rules {
  std::uint64_t max_steps = 1'000'000;
  Nanos start = default_start;
  std::uint64_t stack_size = std::uint64_t{1} << 20;
  bool spurious_wakeups = true;
  std::vector<std::string> muted{};  ///< Properties that are not checked.
  Nanos max_stall = 0;
  std::vector<Fault> faults{};
  WeakAtomics weak_atomics = WeakAtomics::none;

  // For instrumented code.
  bool races = true;  ///< Whether data races are reported.
  std::vector<std::string> suppressions{};
  ExtraSteps extra_steps{};
  /// Whether a run that reaches `max_steps` fails. If not, it has no verdict.
  bool step_limit_fails = true;
  /// Whether time passes while plain threads are busy.
  bool work_takes_time = false;
  /// Whether pipes, sockets and signals are simulated, and every system call is caught.
  bool simulates_io = false;
  /// How many processors the program is told of. 0 stands for those of the machine.
  std::uint32_t cpus = 0;
  /// How many MiB the run's own copy of the files may take. 0 if its files are the real ones.
  std::uint64_t private_disk = 0;
  /// The arguments with which a whole program starts after a power loss. Empty if the power holds.
  std::optional<std::vector<std::string>> recover{};
  DiskModel disk_model = DiskModel::posix;
  /// Set if the program runs one test of its suite.
  Framework framework = Framework::none;

  /// Whether the body fills in `Reach::ranges`. That is slow, changes no run, and is not stored.
  bool measures_ranges = false;
};

}  // namespace heddle::detail
