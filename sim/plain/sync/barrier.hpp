#pragma once

#include "plain/thread.hpp"

namespace heddle::detail::plain {

/// Waits until so many threads have arrived at the barrier at `address`. True for the last of them.
bool wait_at_barrier(Thread& self, const void* address, unsigned parties, std::uintptr_t pc);

}  // namespace heddle::detail::plain
