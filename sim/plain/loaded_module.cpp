#include "plain/loaded_module.hpp"

#include "memory/dynamic_symbols.hpp"

namespace heddle::detail::plain {
namespace {

/// What follows `prefix` in `text`, or null if `text` does not start with it.
const char* text_after(const char* text, const char* prefix) {
  for (; *prefix != '\0'; ++text, ++prefix) {
    if (*text != *prefix) return nullptr;
  }
  return text;
}

bool is_same_symbol(const char* one, const char* other) {
  const char* rest = text_after(one, other);
  return rest != nullptr && *rest == '\0';
}

template <class Wanted>
Definition find_among_modules(const char* name, Wanted wanted) {
  for (auto module = LoadedModule::executable(); module; module = module.next()) {
    if (!wanted(module)) continue;
    if (const Definition found = module.find(name); found.address != nullptr) return found;
  }
  return {};
}

}  // namespace

LoadedModule::LoadedModule(const link_map* map) : map_(map) {
  if (map == nullptr) return;
  symbols_ = dynamic_table<Elf64_Sym>(*map_, DT_SYMTAB);
  names_ = dynamic_table<char>(*map_, DT_STRTAB);
  gnu_hash_ = dynamic_table<std::uint32_t>(*map_, DT_GNU_HASH);
  if (gnu_hash_ == nullptr) old_hash_ = dynamic_table<std::uint32_t>(*map_, DT_HASH);
}

LoadedModule LoadedModule::executable() {
  const Elf64_Dyn* entry = _DYNAMIC;
  while (entry->d_tag != DT_DEBUG && entry->d_tag != DT_NULL) ++entry;
  const auto* debug = reinterpret_cast<const r_debug*>(entry->d_un.d_ptr);
  return LoadedModule(debug != nullptr ? debug->r_map : nullptr);
}

ModuleRole LoadedModule::role() const {
  const char* file = map_->l_name;
  for (const char* at = file; *at != '\0'; ++at) {
    if (*at == '/') file = at + 1;
  }
  const auto is = [&](auto... prefixes) {
    return (... || (text_after(file, prefixes) != nullptr));
  };
  if (is("libc.so", "libm.so", "ld-linux")) return ModuleRole::c_library;
  if (is("libstdc++.so", "libgcc_s.so", "libfmt.so", "libfmtd.so")) return ModuleRole::cxx_library;
  if (is("libboost_context", "libyaml-0.", "libpcre2-8.", "libdw.so", "libelf.so", "libz.so",
         "liblzma.so", "libbz2.so", "libzstd.so"))
    return ModuleRole::helper;
  return is("linux-vdso") ? ModuleRole::kernel : ModuleRole::program;
}

std::span<const Elf64_Rela> LoadedModule::relocations(Elf64_Sxword start, Elf64_Sxword size) const {
  return {dynamic_table<Elf64_Rela>(*map_, start), dynamic_value(*map_, size) / sizeof(Elf64_Rela)};
}

bool LoadedModule::defines(std::uint32_t index, const char* name) const {
  constexpr Elf64_Versym not_the_default = 0x8000;
  const Elf64_Sym& symbol = symbols_[index];
  if (symbol.st_shndx == SHN_UNDEF || !is_same_symbol(names_ + symbol.st_name, name)) return false;
  const auto* versions = dynamic_table<Elf64_Versym>(*map_, DT_VERSYM);
  return versions == nullptr || (versions[index] & not_the_default) == 0;
}

/// 0 if there is none.
std::uint32_t LoadedModule::index_of(const char* name) const {
  if (gnu_hash_ == nullptr) {
    const std::uint32_t count = old_hash_ != nullptr ? old_hash_[1] : 0;
    for (std::uint32_t index = 1; index < count; ++index) {
      if (defines(index, name)) return index;
    }
    return 0;
  }
  std::uint32_t hash = 5381;
  for (const char* at = name; *at != '\0'; ++at) hash = hash * 33 + static_cast<unsigned char>(*at);
  // Four words of header and a Bloom filter come before the buckets, and the chains after them.
  const std::uint32_t bucket_count = gnu_hash_[0];
  const std::uint32_t first_hashed = gnu_hash_[1];
  const std::uint32_t* buckets = gnu_hash_ + 4 + std::size_t{2} * gnu_hash_[2];
  for (std::uint32_t index = buckets[hash % bucket_count]; index != 0; ++index) {
    const std::uint32_t link = buckets[bucket_count + index - first_hashed];
    if ((link | 1) == (hash | 1) && defines(index, name)) return index;
    if ((link & 1) != 0) break;
  }
  return 0;
}

Definition LoadedModule::find(const char* name) const {
  const std::uint32_t index = index_of(name);
  if (index == 0) return {};
  const auto type = ELF64_ST_TYPE(symbols_[index].st_info);
  void* address = reinterpret_cast<void*>(base() + symbols_[index].st_value);
  if (type == STT_GNU_IFUNC) address = reinterpret_cast<void* (*)()>(address)();
  return {address, type == STT_FUNC || type == STT_GNU_IFUNC, role()};
}

bool LoadedModule::imports(const char* name) const {
  bool found = false;
  each_slot([&](const char* bound, void** /*slot*/) { found |= is_same_symbol(bound, name); });
  return found && index_of(name) == 0;
}

Definition find_first(const char* name) {
  return find_among_modules(
      name, [](const LoadedModule& module) { return module.role() != ModuleRole::kernel; });
}

Definition find_outside_program(const char* name) {
  return find_among_modules(name, [](const LoadedModule& module) {
    const ModuleRole role = module.role();
    return role != ModuleRole::program && role != ModuleRole::kernel;
  });
}

void* find_in_c_library(const char* name) {
  const auto is_glibc = [](const LoadedModule& module) {
    return module.role() == ModuleRole::c_library;
  };
  return find_among_modules(name, is_glibc).address;
}

}  // namespace heddle::detail::plain
