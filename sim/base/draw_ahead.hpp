#pragma once

#include <cstddef>
#include <utility>

#include "base/rng.hpp"

namespace heddle::detail {

/// Takes a random task out of an array that is too large for the cache, and leaves the last slot
/// free. The first three slots hold tasks that were drawn earlier, so that their memory can be
/// fetched before their turn. Now and then the newest task goes first instead, as often as it would
/// by chance. `on_move(task, slot)` is called for each task that changes its slot.
template <class Task, class OnMove>
[[gnu::noinline]] Task* draw_ahead(Task** tasks, std::size_t size, Rng& rng, OnMove on_move) {
  constexpr std::size_t ahead = 3;
  const std::size_t index = rng.below(size);
  if (index < ahead) return tasks[size - 1];
  Task* task = tasks[0];
  tasks[0] = tasks[1];
  tasks[1] = tasks[2];
  tasks[2] = std::exchange(tasks[index], tasks[size - 1]);
  tasks[2]->prefetch_fields();
  tasks[0]->prefetch_stack();
  on_move(*tasks[index], index);
  for (std::size_t slot = 0; slot < ahead; ++slot) on_move(*tasks[slot], slot);
  return task;
}

}  // namespace heddle::detail
