// Finds the functions that heddle calls, and those that the program's calls should reach.
//
// The functions in the `extern "C"` block, but for the last, are the resolvers of indirect
// functions. They run while the executable is being relocated, so they call nothing outside it.
#include <dlfcn.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "exec/names.hpp"
#include "plain/loaded_module.hpp"

using namespace heddle::detail::plain;

namespace {

struct Hook {
  const char* name;
  void* function;
};

}  // namespace

// seal.cmake makes these: a table that ends with a null name, and the section of the hooks' names.
extern "C" {
[[gnu::visibility("hidden")]] extern const Hook __heddle_hooks[];
[[gnu::visibility("hidden")]] extern const char __start_heddle_names[];
[[gnu::visibility("hidden")]] extern const char __stop_heddle_names[];
}

namespace {

void report_missing_library() {
  std::fputs("heddle: a library that heddle needs was not linked into this program\n", stderr);
  std::_Exit(2);
}

/// A prebuilt allocator such as jemalloc synchronises unseen, so only instrumented ones count.
void* allocator_of_library(const char* name) {
  for (auto module = LoadedModule::executable().next(); module; module = module.next()) {
    const Definition found = module.find(name);
    if (found.address == nullptr) continue;
    return found.role == ModuleRole::program && module.imports("__tsan_init") ? found.address
                                                                              : nullptr;
  }
  return nullptr;
}

void* hook_named(const char* name) {
  const Hook* hook = __heddle_hooks;
  while (hook->name != nullptr && std::strcmp(hook->name, name) != 0) ++hook;
  return hook->function;
}

}  // namespace

bool heddle::detail::program_defines(const char* name) {
  const Definition first = find_first(name);
  if (first.address == nullptr || first.role != ModuleRole::program) return false;
  const auto* code = static_cast<const char*>(first.address);
  if (code < +__start_heddle_names || code >= +__stop_heddle_names)
    return first.address != hook_named(name);
  const bool allocates = std::strcmp(name, "malloc") == 0 || std::strcmp(name, "free") == 0;
  return allocates && allocator_of_library(name) != nullptr;
}

extern "C" {

/// For heddle's calls of a system library.
[[gnu::visibility("hidden")]] void* __heddle_find_import(const char* name) {
  void* function = find_outside_program(name).address;
  return function != nullptr ? function : reinterpret_cast<void*>(report_missing_library);
}

/// For heddle's calls of `free` and its like, which must agree with those that libraries make.
[[gnu::visibility("hidden")]] void* __heddle_find_allocator(const char* name) {
  return find_first(name).address;
}

/// For everyone's calls of `malloc` and its like, unless the executable has its own.
[[gnu::visibility("hidden")]] void* __heddle_choose_allocator(const char* name, void* hook) {
  void* own = allocator_of_library(name);
  return own != nullptr ? own : hook;
}

/// The program's dlsym. A wrapper around a function of the C library gets heddle's as the next one.
void* __heddle_hook_dlsym(void* handle, const char* name) noexcept {
  if (handle == RTLD_NEXT && heddle::detail::program_defines(name) &&
      find_in_c_library(name) != nullptr) {
    if (void* hook = hook_named(name)) return hook;
  }
  // This must be a tail call, since RTLD_NEXT goes by the return address.
  return dlsym(handle, name);
}

}  // extern "C"
