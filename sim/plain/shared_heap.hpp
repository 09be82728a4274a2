#pragma once

#include <cstddef>

namespace heddle::detail::plain {

/// From now on heddle's own allocations go to memory that forked processes share. So a forked run
/// can use and update its parent's search. Only one of the processes may be running at a time.
void share_heap();

/// In a forked run: so does what other libraries allocate for heddle.
void enter_forked_run();

bool heap_is_shared();
bool in_forked_run();
bool is_shared(const void* block);
void* allocate_shared(std::size_t size);
void free_shared(void* block);
std::size_t shared_size(const void* block);

}  // namespace heddle::detail::plain
