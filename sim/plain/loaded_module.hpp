// The dynamic symbols of the executable and its shared libraries, read from memory.
//
// Unlike dlsym, this can search one library alone, and calls no function of the C library. So it
// works while the executable is still being relocated, and whatever names the program defines.
#pragma once

#include <link.h>

#include <cstdint>
#include <span>

namespace heddle::detail::plain {

/// Why a module is in the process.
enum class ModuleRole : std::uint8_t {
  program,      ///< The executable, and every library that is none of the below.
  c_library,    ///< glibc.
  cxx_library,  ///< heddle needs it, and a C++ program may well use it too.
  helper,       ///< heddle needs it, and few programs do.
  kernel,       ///< The vDSO, which the dynamic linker does not search.
};

struct Definition {
  void* address = nullptr;
  bool is_function = false;
  ModuleRole role = ModuleRole::program;
};

class LoadedModule {
 public:
  /// `map` may be null, which stands for the end of the list.
  explicit LoadedModule(const link_map* map);

  /// The first of the list, which is in the order that the dynamic linker searches.
  static LoadedModule executable();
  [[nodiscard]] LoadedModule next() const { return LoadedModule(map_->l_next); }
  explicit operator bool() const { return map_ != nullptr; }

  [[nodiscard]] ModuleRole role() const;
  [[nodiscard]] std::uintptr_t base() const { return map_->l_addr; }
  /// The default version of `name`. Its address is null if the module does not define it.
  [[nodiscard]] Definition find(const char* name) const;
  /// Whether the module uses `name` without defining it.
  [[nodiscard]] bool imports(const char* name) const;

  /// Calls `visit(name, slot)` for each entry of the global offset table that a name is bound to.
  template <class Visit>
  void each_slot(Visit visit) const {
    for (const auto& table :
         {relocations(DT_RELA, DT_RELASZ), relocations(DT_JMPREL, DT_PLTRELSZ)}) {
      for (const Elf64_Rela& entry : table) {
        const auto type = ELF64_R_TYPE(entry.r_info);
        if (type == R_X86_64_JUMP_SLOT || type == R_X86_64_GLOB_DAT) {
          visit(names_ + symbols_[ELF64_R_SYM(entry.r_info)].st_name,
                reinterpret_cast<void**>(base() + entry.r_offset));
        }
      }
    }
  }

 private:
  [[nodiscard]] std::span<const Elf64_Rela> relocations(Elf64_Sxword start,
                                                        Elf64_Sxword size) const;
  [[nodiscard]] bool defines(std::uint32_t index, const char* name) const;
  [[nodiscard]] std::uint32_t index_of(const char* name) const;

  const link_map* map_;
  const Elf64_Sym* symbols_ = nullptr;
  const char* names_ = nullptr;
  const std::uint32_t* gnu_hash_ = nullptr;
  const std::uint32_t* old_hash_ = nullptr;
};

/// What the dynamic linker binds `name` to.
Definition find_first(const char* name);
/// The same, as if the program and its libraries defined nothing.
Definition find_outside_program(const char* name);
/// glibc's own `name`, or null.
void* find_in_c_library(const char* name);

}  // namespace heddle::detail::plain
