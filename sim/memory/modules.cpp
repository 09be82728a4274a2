#include "memory/modules.hpp"

#include <dlfcn.h>
#include <link.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <string_view>

extern "C" const char __executable_start[];
extern "C" const char __etext[];
extern "C" const char __data_start[];
extern "C" const char _end[];

namespace heddle::detail {
namespace {

std::array<std::atomic<const link_map*>, 256> instrumented_libraries;

}  // namespace

const link_map* module_of(std::uintptr_t address) {
  dl_find_object found{};
  return _dl_find_object(reinterpret_cast<void*>(address), &found) == 0 ? found.dlfo_link_map
                                                                        : nullptr;
}

bool is_in_executable(std::uintptr_t address) {
  return address >= reinterpret_cast<std::uintptr_t>(__executable_start) &&
         address < reinterpret_cast<std::uintptr_t>(__etext);
}

bool is_variable_of_executable(std::uintptr_t address) {
  return address >= reinterpret_cast<std::uintptr_t>(__data_start) &&
         address < reinterpret_cast<std::uintptr_t>(_end);
}

bool is_in_module(std::uintptr_t address) { return module_of(address) != nullptr; }

bool is_instrumented(std::uintptr_t address) {
  if (is_in_executable(address)) return true;
  const link_map* module = module_of(address);
  for (const auto& library : instrumented_libraries) {
    if (library == nullptr || library == module) return library != nullptr;
  }
  return false;
}

bool is_prebuilt(std::uintptr_t address) {
  const link_map* module = is_instrumented(address) ? nullptr : module_of(address);
  return module != nullptr && !is_runtime_library(module->l_name) &&
         std::string_view(module->l_name).find("/libboost_context") == std::string_view::npos;
}

bool is_in_libcxx(std::uintptr_t address) {
  const link_map* module = module_of(address);
  return module != nullptr &&
         std::string_view(module->l_name).find("/libc++") != std::string_view::npos;
}

bool is_runtime_library(std::string_view path) {
  constexpr auto names = std::to_array<std::string_view>(
      {"libc.so", "libm.so", "libmvec.so", "libdl.so", "librt.so", "libpthread.so", "ld-linux",
       "linux-vdso", "libgcc_s.so", "libatomic.so", "libstdc++.so", "libc++.so", "libc++abi.so",
       "libunwind.so"});
  path.remove_prefix(path.rfind('/') + 1);
  return std::ranges::any_of(names, [&](std::string_view name) { return path.starts_with(name); });
}

std::uint64_t code_offset_of(std::uintptr_t address) {
  if (is_in_executable(address))
    return address - reinterpret_cast<std::uintptr_t>(__executable_start);
  // Two libraries may share a number, which makes one more access a step and does no harm.
  const link_map* module = module_of(address);
  return std::uint64_t{1} << 40 | (module != nullptr ? address - module->l_addr : 0);
}

void register_instrumented(std::uintptr_t address) {
  if (is_instrumented(address)) return;
  const link_map* module = module_of(address);
  for (auto& library : instrumented_libraries) {
    if (const link_map* empty = nullptr; library.compare_exchange_strong(empty, module)) return;
  }
}

}  // namespace heddle::detail
