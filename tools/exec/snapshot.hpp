// Going back to an earlier moment of a process, again and again.
//
// The process that takes the snapshot stops for good, and so keeps the pages as they were. A fork
// of it goes on. The pages that the fork has written are those that it no longer shares, and to go
// back it copies them again. When that would not do, it ends, and the first process forks anew.
#pragma once

#include <functional>

namespace heddle::detail::snapshot {

/// Returns in a fork of this process, and again after each `restore` or `discard`, with all signals
/// blocked. `after_fork` is called first in each new fork; what it writes is lost at the next
/// `restore`. The process must have one thread, and ends if it cannot go on.
void take(const std::function<void()>& after_fork);

/// Sets the signal mask that the process had at `take`.
void unblock_signals();

/// Puts back the memory, and returns from `take`. The process must be as it was in all else, but
/// for its signal mask.
[[noreturn]] void restore();
/// Returns from `take` in a new fork.
[[noreturn]] void discard();
/// Ends the fork and the process that took the snapshot.
[[noreturn]] void end();

}  // namespace heddle::detail::snapshot
