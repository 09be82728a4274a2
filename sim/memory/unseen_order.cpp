#include "memory/unseen_order.hpp"

#include <dlfcn.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <set>
#include <vector>

#include "memory/dynamic_symbols.hpp"
#include "memory/modules.hpp"

namespace heddle::detail {
namespace {

std::string_view file_name_of(const link_map& module) {
  const std::string_view path = module.l_name;
  return path.substr(path.rfind('/') + 1);
}

bool is_loaded_for_heddle(const link_map& module) {
  constexpr auto names =
      std::to_array<std::string_view>({"libfmt", "libdw", "libelf", "libz.", "libzstd", "liblzma",
                                       "libbz2", "libboost_context", "libyaml-0.", "libpcre2-8."});
  return std::ranges::any_of(
      names, [&](std::string_view name) { return file_name_of(module).starts_with(name); });
}

bool is_instrumented_module(const link_map& module) {
  return *module.l_name == '\0' || is_instrumented(reinterpret_cast<std::uintptr_t>(module.l_ld));
}

/// The libraries whose functions instrumented code calls by name.
std::set<const link_map*> libraries_called() {
  std::set<const link_map*> called;
  each_loaded_module([&](const link_map& module) {
    if (!is_instrumented_module(module)) return;
    each_dynamic_symbol(module, [&](const char* name, const ElfW(Sym) & symbol) {
      void* address = symbol.st_shndx == SHN_UNDEF ? dlsym(RTLD_DEFAULT, name) : nullptr;
      if (dl_find_object found{}; address != nullptr && _dl_find_object(address, &found) == 0)
        called.insert(found.dlfo_link_map);
    });
  });
  return called;
}

/// The libraries that were loaded because another module needs them, rather than by `dlopen`.
std::set<std::string_view> libraries_needed() {
  std::set<std::string_view> needed;
  each_loaded_module([&](const link_map& module) {
    for (const ElfW(Dyn)* entry = module.l_ld; entry->d_tag != DT_NULL; ++entry) {
      if (entry->d_tag != DT_NEEDED) continue;
      const std::string_view path = dynamic_table<char>(module, DT_STRTAB) + entry->d_un.d_val;
      needed.insert(path.substr(path.rfind('/') + 1));
    }
  });
  return needed;
}

}  // namespace

std::string describe_unseen_order() {
  std::vector<const link_map*> prebuilt;
  each_loaded_module([&](const link_map& module) {
    if (!is_instrumented_module(module) && !is_runtime_library(module.l_name) &&
        !is_loaded_for_heddle(module))
      prebuilt.push_back(&module);
  });
  if (prebuilt.empty()) return "";
  const std::set<const link_map*> called = libraries_called();
  const std::set<std::string_view> needed = libraries_needed();
  std::set<std::string_view> names;
  for (const link_map* module : prebuilt) {
    if (called.contains(module) || !needed.contains(file_name_of(*module)))
      names.insert(file_name_of(*module));
  }
  if (names.empty()) return "";
  return fmt::format(
      ", unless {} did so unseen: {} not instrumented. If so, build that library with heddle-cc "
      "or heddle-c++",
      fmt::join(names, " or "), names.size() == 1 ? "it is" : "they are");
}

}  // namespace heddle::detail
