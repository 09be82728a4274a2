/* Included before every instrumented file, C or C++, of any standard. */
#pragma GCC system_header

#ifndef __ASSEMBLER__

/* Only calls from instrumented code are accesses of the program's. These lines stand outside the
   guard, since Clang does not keep them in a precompiled header. */
#pragma redefine_extname memcpy __tsan_memcpy
#pragma redefine_extname memmove __tsan_memmove
#pragma redefine_extname memset __tsan_memset

#ifndef __HEDDLE_PRELUDE
#define __HEDDLE_PRELUDE

/* Fortified code calls functions such as __memcpy_chk, whose accesses would go unseen. The guards
   keep glibc's fortified <string.h> out of a file that asks for it by itself. */
#undef _FORTIFY_SOURCE
#define _BITS_STRING_FORTIFIED_H 1
#define __STRINGS_FORTIFIED 1

#ifndef __clang__
/* GCC expands these in place after it has put in its hooks. libstdc++ copies with them. */
#ifdef __cplusplus
extern "C" {
#endif
void* __heddle_memcpy(void*, const void*, __SIZE_TYPE__) __asm__("__tsan_memcpy")
    __attribute__((__nothrow__, __visibility__("default")));
void* __heddle_memmove(void*, const void*, __SIZE_TYPE__) __asm__("__tsan_memmove")
    __attribute__((__nothrow__, __visibility__("default")));
void* __heddle_memset(void*, int, __SIZE_TYPE__) __asm__("__tsan_memset")
    __attribute__((__nothrow__, __visibility__("default")));
#ifdef __cplusplus
}
#endif
#define __builtin_memcpy(...) __heddle_memcpy(__VA_ARGS__)
#define __builtin_memmove(...) __heddle_memmove(__VA_ARGS__)
#define __builtin_memset(...) __heddle_memset(__VA_ARGS__)
/* With the room hidden from it, GCC leaves these as calls. */
#define __HEDDLE_HIDDEN(room)             \
  __extension__({                         \
    __SIZE_TYPE__ __heddle_room = (room); \
    __asm__("" : "+r"(__heddle_room));    \
    __heddle_room;                        \
  })
#define __builtin___memcpy_chk(to, from, size, room) \
  __builtin___memcpy_chk(to, from, size, __HEDDLE_HIDDEN(room))
#define __builtin___memmove_chk(to, from, size, room) \
  __builtin___memmove_chk(to, from, size, __HEDDLE_HIDDEN(room))
#define __builtin___memset_chk(to, byte, size, room) \
  __builtin___memset_chk(to, byte, size, __HEDDLE_HIDDEN(room))
#endif

/* The rest lets the search decide whether a weak compare-exchange fails for no reason. */

/* Gives `macro` if the preprocessor sees six arguments, and otherwise `builtin`. It sees others
   where template arguments or braces hold a comma, or where a pack is expanded. */
#define __HEDDLE_IF_SIX(macro, builtin, ...) \
  __HEDDLE_SECOND(__HEDDLE_SEVENTH(__VA_ARGS__, __HEDDLE_COMMA, , , , , , )() macro, builtin, )
#define __HEDDLE_SEVENTH(a, b, c, d, e, f, seventh, ...) seventh
#define __HEDDLE_COMMA() ,
#define __HEDDLE_SECOND(...) __HEDDLE_SECOND_OF(__VA_ARGS__)
#define __HEDDLE_SECOND_OF(first, second, ...) second
#define __HEDDLE_CALL(callee, ...) callee(__VA_ARGS__)

#if !defined __clang__

/* GCC has hooks for weak compare-exchanges, except of the sizes that it leaves to libatomic. For
   those, a bit of the memory order tells the runtime. GCC accepts that bit with any order. */
#define __HEDDLE_MARK_WEAK(address, expected, desired, weak, success, failure)              \
  __atomic_compare_exchange(address, expected, desired, weak,                               \
                            (long)(success) | (__builtin_constant_p(weak) && (weak)) << 15, \
                            failure)
#define __atomic_compare_exchange(...)                                                       \
  __HEDDLE_CALL(__HEDDLE_IF_SIX(__HEDDLE_MARK_WEAK, __atomic_compare_exchange, __VA_ARGS__), \
                __VA_ARGS__)

#elif defined __cplusplus

/* Clang has one hook for both kinds, which cannot fail spuriously. So the runtime is asked first.
 */
extern "C" int __heddle_fails_spuriously(const volatile void*, const volatile void*, __SIZE_TYPE__);

/* clang-format off */
template <class _T> struct __heddle_value { typedef _T __type; };
template <class _T> struct __heddle_value<volatile _T> : __heddle_value<_T> {};
template <class _T> struct __heddle_value<_T __restrict> : __heddle_value<_T> {};
template <class _T> struct __heddle_value<_Atomic(_T)> : __heddle_value<_T> {};
/* clang-format on */

/* Without debug information, so that reports name the caller's line. */
#define __HEDDLE_INLINE __attribute__((__always_inline__, __nodebug__, __nothrow__)) inline

/* The last template parameter makes each of these valid for the same types as its builtin. */
template <class _T, class _V = typename __heddle_value<_T>::__type,
          class = __decltype(__atomic_compare_exchange_n((_T*)0, (_V*)0, *(_V*)0, 0, 0, 0))>
__HEDDLE_INLINE bool __heddle_compare_exchange_n(_T* __at,
                                                 typename __heddle_value<_T>::__type* __expected,
                                                 typename __heddle_value<_T>::__type __desired,
                                                 bool __is_weak, int __success, int __failure) {
  return !(__is_weak && __heddle_fails_spuriously(__at, __expected, sizeof(_V))) &&
         __atomic_compare_exchange_n(__at, __expected, __desired, 0, __success, __failure);
}

template <class _T, class _V = typename __heddle_value<_T>::__type,
          class = __decltype(__atomic_compare_exchange((_T*)0, (_V*)0, (_V*)0, 0, 0, 0))>
__HEDDLE_INLINE bool __heddle_compare_exchange(_T* __at,
                                               typename __heddle_value<_T>::__type* __expected,
                                               const typename __heddle_value<_T>::__type* __desired,
                                               bool __is_weak, int __success, int __failure) {
  return !(__is_weak && __heddle_fails_spuriously(__at, __expected, sizeof(_V))) &&
         __atomic_compare_exchange(__at, __expected, (_V*)__desired, 0, __success, __failure);
}

template <class _T>
__HEDDLE_INLINE bool __heddle_compare_exchange_weak(_T* __at,
                                                    typename __heddle_value<_T>::__type* __expected,
                                                    typename __heddle_value<_T>::__type __desired,
                                                    int __success, int __failure) {
  return !__heddle_fails_spuriously(__at, __expected, sizeof *__expected) &&
         __c11_atomic_compare_exchange_strong(__at, __expected, __desired, __success, __failure);
}

#define __atomic_compare_exchange_n(...) __heddle_compare_exchange_n(__VA_ARGS__)
#define __atomic_compare_exchange(...) __heddle_compare_exchange(__VA_ARGS__)
#define __c11_atomic_compare_exchange_weak(...) __heddle_compare_exchange_weak(__VA_ARGS__)

#else

/* In C the runtime does the whole of a weak one. That needs no variable, so each of these is an
   ordinary expression, which evaluates its arguments once. */
_Bool __heddle_exchange_weakly(__SIZE_TYPE__, void*, void*, const void*, int, int);
_Bool __heddle_exchange_value_weakly(unsigned __int128, __SIZE_TYPE__, void*, void*, int, int);

#define __HEDDLE_VALUE(address) __typeof__((void)0, *(address))
#define __HEDDLE_EITHER(is_weak, weak, strong) (__extension__(_Bool)((is_weak) ? weak : strong))
#define __HEDDLE_OF_VALUE(address, expected, desired, weak, success, failure)                   \
  __HEDDLE_EITHER(weak,                                                                         \
                  __heddle_exchange_value_weakly(                                               \
                      (unsigned __int128)(__HEDDLE_VALUE(address))(desired), sizeof *(address), \
                      (void*)(address), (void*)(expected), success, failure),                   \
                  __atomic_compare_exchange_n(address, expected, desired, 0, success, failure))
#define __HEDDLE_OF_BYTES(address, expected, desired, weak, success, failure)                      \
  __HEDDLE_EITHER(weak,                                                                            \
                  __heddle_exchange_weakly(sizeof *(address), (void*)(address), (void*)(expected), \
                                           (const void*)(desired), success, failure),              \
                  __atomic_compare_exchange(address, expected, desired, 0, success, failure))
/* An _Atomic that is padded to a larger size is left to the compiler. */
#define __HEDDLE_OF_ATOMIC(address, expected, desired, success, failure)                 \
  __HEDDLE_EITHER(                                                                       \
      sizeof *(address) == sizeof(__HEDDLE_VALUE(address)),                              \
      __heddle_exchange_weakly(sizeof *(address), (void*)(address), (void*)(expected),   \
                               (__HEDDLE_VALUE(address)[1]){desired}, success, failure), \
      __c11_atomic_compare_exchange_strong(address, expected, desired, success, failure))

#define __atomic_compare_exchange_n(...)                                                      \
  __HEDDLE_CALL(__HEDDLE_IF_SIX(__HEDDLE_OF_VALUE, __atomic_compare_exchange_n, __VA_ARGS__), \
                __VA_ARGS__)
#define __atomic_compare_exchange(...)                                                      \
  __HEDDLE_CALL(__HEDDLE_IF_SIX(__HEDDLE_OF_BYTES, __atomic_compare_exchange, __VA_ARGS__), \
                __VA_ARGS__)
#define __c11_atomic_compare_exchange_weak(...)                                               \
  __HEDDLE_CALL(                                                                              \
      __HEDDLE_IF_SIX(__HEDDLE_OF_ATOMIC, __c11_atomic_compare_exchange_weak, , __VA_ARGS__), \
      __VA_ARGS__)

#endif
#endif
#endif
