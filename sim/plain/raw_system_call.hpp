#pragma once

#include <sys/syscall.h>

#include <array>
#include <cstdint>
#include <type_traits>

namespace heddle::detail::plain {

/// An argument of a system call, which becomes whatever the function that it is passed to takes.
struct Register {
  template <class T>
  static Register of(T argument) {
    if constexpr (std::is_pointer_v<T>) {
      return {reinterpret_cast<long>(argument)};
    } else {
      return {static_cast<long>(argument)};
    }
  }
  template <class T>
  [[nodiscard]] T as() const {
    if constexpr (std::is_pointer_v<T>) {
      return reinterpret_cast<T>(value);
    } else {
      return static_cast<T>(value);
    }
  }
  template <class T>
  operator T() const {
    return as<T>();
  }

  long value;
};
using Registers = std::array<Register, 6>;

/// Those that are left out are 0.
template <class... Arguments>
Registers registers_of(Arguments... arguments) {
  return {Register::of(arguments)...};
}

/// Linux's own sets of signals have 64 bits, and those of the C library more.
constexpr std::uint64_t signal_bit(int number) { return std::uint64_t{1} << (number - 1); }

/// Makes a system call without the C library, so it leaves `errno` alone, nothing can replace it
/// and it is never trapped. An error is given as a negative number.
extern "C" [[gnu::visibility("hidden")]] long heddle_system_call(
    long number, const Register* arguments) noexcept;

/// Follows what runs do to their process outside its memory, so that it can be used again.
class ProcessWatcher {
 public:
  /// Makes the call.
  virtual long on_system_call(long number, const Registers& arguments) = 0;
  /// Something has changed by calls that it has not seen.
  virtual void on_unseen_change() = 0;

 protected:
  ~ProcessWatcher() = default;
};

/// While there is one, the traps stay set between runs.
inline constinit ProcessWatcher* process_watcher = nullptr;

inline void note_unseen_change() {
  if (process_watcher != nullptr) process_watcher->on_unseen_change();
}

inline long make_system_call(long number, const Registers& arguments) {
  return process_watcher != nullptr ? process_watcher->on_system_call(number, arguments)
                                    : heddle_system_call(number, arguments.data());
}

template <class... Arguments>
long raw_system_call(long number, Arguments... arguments) {
  return make_system_call(number, registers_of(arguments...));
}

/// The same, unknown to the `ProcessWatcher`.
template <class... Arguments>
long unwatched_system_call(long number, Arguments... arguments) {
  return heddle_system_call(number, registers_of(arguments...).data());
}

}  // namespace heddle::detail::plain
