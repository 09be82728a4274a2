// What the loaded modules export and import.
#pragma once

#include <link.h>

#include <algorithm>
#include <cstdint>
#include <string_view>

namespace heddle::detail {

/// The entry of a module's dynamic section with this tag. 0 if it has none.
inline std::uintptr_t dynamic_value(const link_map& module, ElfW(Sxword) tag) {
  for (const ElfW(Dyn)* entry = module.l_ld; entry != nullptr && entry->d_tag != DT_NULL; ++entry) {
    if (entry->d_tag == tag) return entry->d_un.d_val;
  }
  return 0;
}

/// The same, as an address.
template <class T>
const T* dynamic_table(const link_map& module, ElfW(Sxword) tag) {
  const std::uintptr_t value = dynamic_value(module, tag);
  // The loader has relocated it, unless the section is read-only.
  return reinterpret_cast<const T*>(value != 0 && value < module.l_addr ? value + module.l_addr
                                                                        : value);
}

/// Only the hash table tells how many symbols there are.
inline std::uint32_t count_dynamic_symbols(const link_map& module) {
  if (const auto* table = dynamic_table<std::uint32_t>(module, DT_HASH)) return table[1];
  const auto* table = dynamic_table<std::uint32_t>(module, DT_GNU_HASH);
  if (table == nullptr || table[0] == 0) return 0;
  const std::uint32_t first_hashed = table[1];
  const std::uint32_t* buckets = table + 4 + std::size_t{2} * table[2];
  const std::uint32_t* chains = buckets + table[0];
  std::uint32_t last = *std::max_element(buckets, chains);
  if (last < first_hashed) return first_hashed;
  while ((chains[last - first_hashed] & 1) == 0) ++last;
  return last + 1;
}

/// Calls `visit(name, symbol)` for each.
template <class Visit>
void each_dynamic_symbol(const link_map& module, Visit visit) {
  const auto* symbols = dynamic_table<ElfW(Sym)>(module, DT_SYMTAB);
  const auto* names = dynamic_table<char>(module, DT_STRTAB);
  const std::uint32_t count = count_dynamic_symbols(module);
  for (std::uint32_t index = 1; index < count; ++index)
    visit(names + symbols[index].st_name, symbols[index]);
}

/// Calls `visit(module)` for the executable and each library.
template <class Visit>
void each_loaded_module(Visit visit) {
  // A program that refers to `_r_debug` gets a copy, but the head of the list never changes.
  for (const link_map* module = _r_debug.r_map; module != nullptr; module = module->l_next) {
    if (module->l_ld != nullptr) visit(*module);
  }
}

}  // namespace heddle::detail
