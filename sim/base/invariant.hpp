// Assertions about heddle's own state.
#pragma once

namespace heddle::detail {

/// True in heddle's own Debug build.
#ifdef HEDDLE_CHECK_INVARIANTS
inline constexpr bool checks_invariants = true;
#else
inline constexpr bool checks_invariants = false;
#endif

/// Prints the broken condition and aborts. Unlike `assert`, this cannot be taken for a failure of
/// the code under test.
[[noreturn]] void invariant_broken(const char* condition, const char* file, int line);

}  // namespace heddle::detail

#define HEDDLE_INVARIANT(condition)                    \
  (!::heddle::detail::checks_invariants || (condition) \
       ? void()                                        \
       : ::heddle::detail::invariant_broken(#condition, __FILE__, __LINE__))
