// Which executable or library some code belongs to.
#pragma once

#include <link.h>

#include <cstdint>
#include <string_view>

namespace heddle::detail {

/// The executable or library that holds `address`; null if none does.
const link_map* module_of(std::uintptr_t address);

/// Says that the module which holds the code at `address` is instrumented.
void register_instrumented(std::uintptr_t address);

/// Whether the code at `address` was compiled with heddle's instrumentation.
bool is_instrumented(std::uintptr_t address);

/// Whether the code at `address` belongs to a library that is not instrumented, other than the C
/// and C++ runtimes and what heddle itself uses.
bool is_prebuilt(std::uintptr_t address);

/// Whether the code at `address` belongs to libc++ or its ABI library.
bool is_in_libcxx(std::uintptr_t address);

/// Whether the file of this name is one of the C and C++ runtimes.
bool is_runtime_library(std::string_view path);

bool is_in_executable(std::uintptr_t address);

bool is_variable_of_executable(std::uintptr_t address);

/// Whether `address` is of the code or the static data of the executable or a library.
bool is_in_module(std::uintptr_t address);

/// A number for the code at `address` that address randomisation does not change. It is never 0.
std::uint64_t code_offset_of(std::uintptr_t address);

}  // namespace heddle::detail
