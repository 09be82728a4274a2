// For the functions of the C and C++ libraries that are replaced only to tell the race detector
// which memory they read and write.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>

#include "plain/thread.hpp"

namespace heddle::detail::plain {

/// The library's own version of such a function.
struct LibraryFunction {
  template <class Function>
  Function* as() {
    void* known = address.load(std::memory_order_relaxed);
    return reinterpret_cast<Function*>(known != nullptr ? known : look_up());
  }
  void* look_up();

  const char* name;
  std::atomic<void*> address{nullptr};
};

/// Looks them all up, so that no run has to, and prepares `instrumented_caller`.
void prepare_library_calls();

/// Stands in one of those functions, made by `HEDDLE_LIBRARY_CALL`. An access counts only if the
/// call is made for instrumented code.
class LibraryCall {
 public:
  explicit LibraryCall(const void* frame) : slot_(static_cast<const std::uintptr_t*>(frame) + 1) {}

  /// False where no access could count, so that none need be measured.
  explicit operator bool() const { return this_thread != nullptr && !this_thread->in_runtime; }

  void reads(const void* address, std::size_t size) const {
    if (*this) note(slot_, address, size, Mode::read);
  }
  void writes(const void* address, std::size_t size) const {
    if (*this) note(slot_, address, size, Mode::write);
  }
  void copies(const void* to, const void* from, std::size_t size) const {
    reads(from, size);
    writes(to, size);
  }
  /// Reads up to the terminating zero, but no more than `most` characters.
  template <class Char>
  void reads_text(const Char* text, std::size_t most = SIZE_MAX) const {
    if (*this) reads(text, extent_of(text, most) * sizeof(Char));
  }

  /// The instrumented code that accesses count for; 0 if there is none.
  [[nodiscard]] std::uintptr_t caller() const;

  /// How many characters that takes.
  static std::size_t extent_of(const char* text, std::size_t most = SIZE_MAX);
  static std::size_t extent_of(const wchar_t* text, std::size_t most = SIZE_MAX);

 private:
  static void note(const std::uintptr_t* slot, const void* address, std::size_t size, Mode mode);

  const std::uintptr_t* slot_;  ///< Of the function's return address.
};

}  // namespace heddle::detail::plain

#define HEDDLE_LIBRARY_CALL (::heddle::detail::plain::LibraryCall(__builtin_frame_address(0)))

// NOLINTBEGIN(bugprone-macro-parentheses)
/// Begins the definition of the function that the linker knows as `symbol`. It has another name
/// here, since headers and the compiler have their own ideas of many. `real_NAME()` is the
/// library's.
#define HEDDLE_REPLACE_SYMBOL(result, name, symbol, parameters)                                 \
  [[gnu::noinline]] result replaced_##name parameters asm(symbol);                              \
  [[gnu::used,                                                                                  \
    gnu::section(                                                                               \
        "heddle_library_functions")]] static constinit ::heddle::detail::plain::LibraryFunction \
      library_##name{symbol};                                                                   \
  static auto* real_##name() { return library_##name.as<decltype(replaced_##name)>(); }         \
  result replaced_##name parameters
#define HEDDLE_REPLACE(result, name, parameters) \
  HEDDLE_REPLACE_SYMBOL(result, name, #name, parameters)
/// The form that `_FORTIFY_SOURCE` calls.
#define HEDDLE_REPLACE_CHECKED(result, name, parameters) \
  HEDDLE_REPLACE_SYMBOL(result, name##_chk, "__" #name "_chk", parameters)
// NOLINTEND(bugprone-macro-parentheses)
