// Futexes, which are the `wait` and `notify` of an atomic word.
#pragma once

#include <cstdint>

#include "plain/thread.hpp"

namespace heddle::detail::plain {

/// 0, or an error number of Linux.
int futex_wait(Thread& self, const std::uint32_t* word, std::uint32_t expected, Nanos deadline);
/// How many it has woken.
std::uint32_t futex_wake(Thread& self, const std::uint32_t* word, std::uint32_t most);

}  // namespace heddle::detail::plain
