#pragma once

#include <cstring>

#include "kernel/feature_log.hpp"
#include "memory/arena.hpp"
#include "memory/modules.hpp"

namespace heddle::detail {

/// Tells a search that learns of a plain access. False once it wants no more.
///
/// A small number that is read is often a state or a count, and so is part of the feature. It is
/// looked at only where that cannot crash, and not where it is likely to be left over from earlier
/// use: in a whole word, which may be a copy of padding, or on the task's own stack.
inline bool add_access_feature(Execution& run, const Arena& arena, const void* address,
                               std::size_t size, bool writes, std::uintptr_t pc) {
  constexpr std::uint32_t large = 32;
  if (run.features == nullptr) return false;
  const auto number = reinterpret_cast<std::uintptr_t>(address);
  const TaskState& main = run.tasks[0];
  const bool is_mains =
      &main != &run.task() && !main.finished() &&
      number - reinterpret_cast<std::uintptr_t>(main.fiber.stack.data()) < main.fiber.stack.size();
  std::uint32_t value = 0;
  if (!writes && size <= sizeof value &&
      (is_mains || arena.holds(address) || is_variable_of_executable(number)))
    std::memcpy(&value, address, size);
  return run.features->add_access(code_offset_of(pc), std::min(value, large));
}

}  // namespace heddle::detail
