// How a run that is for a report learns what the program calls its memory.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>

namespace heddle::detail {

/// The registers that a call leaves as they were, by their numbers in DWARF.
#if defined(__x86_64__)
inline constexpr std::array preserved_registers{3, 6, 12, 13, 14, 15};
inline constexpr int stack_pointer_register = 7;
#elif defined(__aarch64__)
inline constexpr std::array preserved_registers{19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29};
inline constexpr int stack_pointer_register = 31;
#else
inline constexpr std::array<int, 0> preserved_registers{};
inline constexpr int stack_pointer_register = -1;
#endif

/// A function that is waiting for a call to return, with all that it takes to find its variables.
struct LiveFrame {
  std::uintptr_t return_address = 0;
  std::uintptr_t stack_pointer = 0;
  std::uintptr_t callers_stack_pointer = 0;
  std::array<std::uintptr_t, preserved_registers.size()> registers{};
};

/// Reads the debug information, which the kernel cannot. traces/record has the implementation.
class VariableFinder {
 public:
  /// "accounts[1].mutex", or "Account::mutex" if only a pointer leads there. Empty if neither a
  /// static variable nor one of these frames does.
  virtual std::string name_at(std::uintptr_t address, std::span<const LiveFrame> frames) = 0;

 protected:
  ~VariableFinder() = default;
};

}  // namespace heddle::detail
