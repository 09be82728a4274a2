#pragma once

#include <csignal>
#include <initializer_list>

namespace heddle::detail {

inline volatile std::sig_atomic_t interruption = 0;

/// From now on these signals no longer end the command, which must look at `is_interrupted`.
inline void catch_interruptions(std::initializer_list<int> signals = {SIGINT, SIGTERM}) {
  for (const int signal : signals) std::signal(signal, [](int) { interruption = 1; });
}

inline bool is_interrupted() { return interruption != 0; }

}  // namespace heddle::detail
