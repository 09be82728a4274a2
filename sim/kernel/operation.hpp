// How the kernel treats each kind of step.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <heddle/detail/object.hpp>
#include <optional>
#include <string_view>

namespace heddle::detail {

/// What a step tells the spin detector.
enum class Effect : std::uint8_t {
  progress,  ///< It changed something that another task may be waiting for.
  acquire,   ///< It took or dropped a lock: that may guard real work, or a poll.
  release,
  read,  ///< Idle if the task has read this object before and nothing has changed since.
  idle,
};

struct OpTraits {
  std::string_view name;  ///< As stored in traces.
  Effect effect = Effect::progress;
  bool writes = true;
  bool cancellable = false;
  /// Destructors often take this step, so it does not throw while a run is being unwound.
  bool runs_in_cleanup = false;
};

// In the order of `Op`.
inline constexpr auto op_traits = std::to_array<OpTraits>({
    {.name = "start", .writes = false},
    {.name = "yield", .effect = Effect::idle, .writes = false},
    {.name = "now", .effect = Effect::idle, .writes = false},
    {.name = "sleep", .writes = false, .cancellable = true},
    {.name = "settle", .writes = false},
    {.name = "join", .writes = false, .cancellable = true},
    {.name = "cancel", .runs_in_cleanup = true},
    {.name = "call"},
    {.name = "peek", .effect = Effect::read, .writes = false},
    {.name = "lock", .effect = Effect::acquire},
    {.name = "try_lock", .effect = Effect::acquire},
    {.name = "unlock", .effect = Effect::release, .runs_in_cleanup = true},
    {.name = "lock_shared", .effect = Effect::acquire},
    {.name = "unlock_shared", .effect = Effect::release, .runs_in_cleanup = true},
    {.name = "wait"},
    {.name = "wake", .cancellable = true},
    {.name = "notify", .runs_in_cleanup = true},
    {.name = "acquire", .cancellable = true},
    {.name = "try_acquire"},
    {.name = "release", .runs_in_cleanup = true},
    {.name = "await", .cancellable = true},
    {.name = "set", .runs_in_cleanup = true},
    {.name = "reset", .runs_in_cleanup = true},
    {.name = "load", .effect = Effect::read, .writes = false},
    {.name = "store"},
    {.name = "update"},
    {.name = "watch", .effect = Effect::read},
    {.name = "changed"},
    {.name = "put", .cancellable = true},
    {.name = "get", .cancellable = true},
    {.name = "ack", .runs_in_cleanup = true},
    {.name = "drain", .cancellable = true},
    {.name = "close", .runs_in_cleanup = true},
    {.name = "stall", .writes = false},
    {.name = "read", .effect = Effect::read, .writes = false},
    {.name = "write"},
    {.name = "exit", .writes = false},
    {.name = "io"},
    {.name = "io_wait"},
    {.name = "fence", .effect = Effect::read, .runs_in_cleanup = true},
});
static_assert(op_traits.size() == static_cast<std::size_t>(Op::fence) + 1);

constexpr const OpTraits& traits(Op op) { return op_traits[static_cast<std::size_t>(op)]; }

constexpr bool is_atomic_access(Op op) { return op >= Op::load && op <= Op::watch; }

constexpr std::optional<Op> op_named(std::string_view name) {
  for (std::size_t index = 0; index < op_traits.size(); ++index) {
    if (op_traits[index].name == name) return static_cast<Op>(index);
  }
  return std::nullopt;
}

}  // namespace heddle::detail
