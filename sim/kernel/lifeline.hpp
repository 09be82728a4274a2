#pragma once

#include <array>
#include <atomic>
#include <cstdint>

#include "kernel/choice.hpp"

namespace heddle::detail {

/// Memory that a process shares with the one that supervises it, for runs that kill their process
/// or never return. Such a run is known by the choices that it had made. The work is then done
/// again, and a run that has made just those choices is failed before it can go on.
struct Lifeline {
  struct Death {
    ChoiceDigest after;
    std::array<char, 16> property;
    std::array<char, 240> message;
    bool averted;  ///< By this process, which sets it.
  };

  // Written by the supervisor, while no run is under way.
  bool precise = false;  ///< Whether `so_far` is kept, which takes time.
  std::uint32_t death_count = 0;
  std::array<Death, 8> deaths{};

  // Written by the kernel.
  std::atomic<std::uint64_t> heartbeat{0};  ///< At every choice if precise, and else now and then.
  std::atomic<bool> in_run{false};
  std::atomic<int> process{0};  ///< That makes the runs.
  ChoiceDigest so_far;
};

/// Null in a process that nobody supervises.
extern constinit Lifeline* lifeline;

struct Outcome;
/// Whether the run was failed because it would have killed the process.
bool is_foretold(const Outcome& failure);
/// Whether the last try at this work died at a point that this one has not reached yet.
bool death_lies_ahead();

/// The step at which a run that is being written down stops in the debugger; 0 for none.
extern constinit std::uint64_t break_at_step;

}  // namespace heddle::detail
