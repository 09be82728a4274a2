/* Included before every instrumented file, C or C++. */
#pragma once
#pragma GCC system_header

#ifndef __ASSEMBLER__

/* Only calls from instrumented code are accesses of the program's. */
#pragma redefine_extname memcpy __tsan_memcpy
#pragma redefine_extname memmove __tsan_memmove
#pragma redefine_extname memset __tsan_memset

#ifdef __cplusplus
extern "C"
#endif
    int
    __heddle_fails_spuriously(const volatile void*, const volatile void*, __SIZE_TYPE__);

/* Lets the search decide whether a weak compare-exchange fails for no reason. */
#define __HEDDLE_COMPARE_EXCHANGE(builtin, address, expected, desired, weak, success, failure) \
  __extension__({                                                                              \
    __typeof__((address) + 0) __heddle_at = (address);                                         \
    __typeof__((expected) + 0) __heddle_was = (expected);                                      \
    !((weak) && __heddle_fails_spuriously(__heddle_at, __heddle_was, sizeof *__heddle_was)) && \
        builtin(__heddle_at, __heddle_was, desired, 0, success, failure);                      \
  })
#define __atomic_compare_exchange_n(...) \
  __HEDDLE_COMPARE_EXCHANGE(__atomic_compare_exchange_n, __VA_ARGS__)
#define __atomic_compare_exchange(...) \
  __HEDDLE_COMPARE_EXCHANGE(__atomic_compare_exchange, __VA_ARGS__)

#ifdef __clang__
#define __HEDDLE_C11_STRONG(address, expected, desired, weak, success, failure) \
  __c11_atomic_compare_exchange_strong(address, expected, desired, success, failure)
#define __c11_atomic_compare_exchange_weak(address, expected, desired, success, failure) \
  __HEDDLE_COMPARE_EXCHANGE(__HEDDLE_C11_STRONG, address, expected, desired, 1, success, failure)
#endif

#endif
