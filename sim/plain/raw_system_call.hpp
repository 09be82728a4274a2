#pragma once

#include <sys/syscall.h>

#include <array>
#include <type_traits>

namespace heddle::detail::plain {

/// Makes a system call without the C library, so it leaves `errno` alone and nothing can replace
/// it. Arguments that are left out are 0. An error is given as a negative number.
template <class... Arguments>
long raw_system_call(long number, Arguments... arguments) {
  [[maybe_unused]] const auto word_of = []<class T>(T value) {
    if constexpr (std::is_pointer_v<T>) {
      return reinterpret_cast<long>(value);
    } else {
      return static_cast<long>(value);
    }
  };
  const std::array<long, 5> words{word_of(arguments)...};
  const auto [first, second_word, third, fourth, fifth] = words;
  asm volatile("mov %4, %%r10; mov %5, %%r8; syscall"
               : "+a"(number)
               : "D"(first), "S"(second_word), "d"(third), "r"(fourth), "r"(fifth)
               : "rcx", "r8", "r10", "r11", "memory");
  return number;
}

}  // namespace heddle::detail::plain
