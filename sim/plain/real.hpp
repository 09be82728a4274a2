// Reaching the C library's own version of a function that this runtime replaces.
#pragma once

#include <dlfcn.h>

#include <atomic>
#include <cerrno>
#include <cstddef>
#include <cstdint>

#include "plain/loaded_module.hpp"

extern "C" {
void* __libc_malloc(std::size_t);
void* __libc_calloc(std::size_t, std::size_t);
void* __libc_realloc(void*, std::size_t);
void* __libc_memalign(std::size_t, std::size_t);
void __libc_free(void*);
}

namespace heddle::detail::plain {

inline void* find_real(std::atomic<void*>& known, const char* name) {
  void* function = known.load(std::memory_order_relaxed);
  if (function != nullptr) return function;
  // A library of the program's may come before glibc, and mean something else by the name.
  function = find_in_c_library(name);
  if (function == nullptr) function = dlsym(RTLD_NEXT, name);
  known.store(function, std::memory_order_relaxed);
  return function;
}

/// The result of a function that reports an error number in `errno`.
inline int through_errno(int error) {
  if (error != 0) errno = error;
  return error != 0 ? -1 : 0;
}

}  // namespace heddle::detail::plain

// The static is constant-initialised, since a guarded one would call back into this runtime.
#define HEDDLE_REAL_NAMED(function, name)                   \
  (reinterpret_cast<decltype(&(function))>([] {             \
    static constinit std::atomic<void*> known{nullptr};     \
    return ::heddle::detail::plain::find_real(known, name); \
  }()))
#define HEDDLE_REAL(function) HEDDLE_REAL_NAMED(function, #function)

/// Where the function that this stands in was called from.
#define HEDDLE_CALLER reinterpret_cast<std::uintptr_t>(__builtin_return_address(0))
