// Memory on which the program has said that races do no harm. That is often said once, by an
// initialiser, so it holds for the whole process.
#pragma once

#include <cstdint>

namespace heddle::detail {

void allow_races(std::uintptr_t begin, std::uintptr_t end);
/// Threads may share the standard streams, but libc++'s headers set a stream's width and its fill
/// character in each output, with no lock.
void allow_races_on_libcxx_streams();
/// The memory is going to hold something else.
void forget_allowed_races(std::uintptr_t begin, std::uintptr_t end);
/// Whether races are allowed on any of these bytes.
bool are_races_allowed(std::uintptr_t begin, std::uintptr_t end);

}  // namespace heddle::detail
