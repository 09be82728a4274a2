// Futexes. A waiter has a set of bits, and is woken only by a caller who names one of them.
#pragma once

#include <cstdint>

#include "plain/thread.hpp"

namespace heddle::detail::plain {

inline constexpr std::uint32_t any_futex_bit = UINT32_MAX;

/// 0, or an error number of Linux.
int futex_wait(Thread& self, const std::uint32_t* word, std::uint32_t expected, std::uint32_t bits,
               Expiry expiry, std::uintptr_t caller);

/// Takes the step in which a thread wakes or moves the waiters of `word`.
void begin_futex_wake(Thread& self, const std::uint32_t* word);
// These two are part of that step, and tell how many waiters they have found.
int futex_wake(Thread& self, const std::uint32_t* word, std::uint32_t bits, int most);
int futex_requeue(Thread& self, const std::uint32_t* from, const std::uint32_t* to, int most);

}  // namespace heddle::detail::plain
