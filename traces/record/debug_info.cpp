#include "record/debug_info.hpp"

#include <dlfcn.h>
#include <unistd.h>
#include <boost/core/demangle.hpp>

#include <filesystem>

#include "base/descriptors.hpp"

namespace heddle::detail {
namespace {

// Unlike the standard search, this never asks a debuginfod server.
int no_separate_debuginfo(Dwfl_Module*, void**, const char*, Dwarf_Addr, const char*, const char*,
                          GElf_Word, char**) {
  return -1;
}

/// The file stays open while runs are forked, whose descriptors must get their usual numbers.
int open_module(Dwfl_Module* module, void** data, const char* name, Dwarf_Addr base, char** file,
                Elf** elf) {
  const int descriptor = dwfl_linux_proc_find_elf(module, data, name, base, file, elf);
  return descriptor < 0 ? descriptor : moved_out_of_the_way(descriptor);
}

constexpr Dwfl_Callbacks callbacks{open_module, no_separate_debuginfo, nullptr, nullptr};

/// Within its module. Nothing for a variable that lies on a stack or in a register.
std::optional<Dwarf_Addr> static_address_of(Dwarf_Die& variable) {
  Dwarf_Attribute location;
  Dwarf_Op* operations = nullptr;
  std::size_t count = 0;
  if (dwarf_attr(&variable, DW_AT_location, &location) == nullptr ||
      dwarf_getlocation(&location, &operations, &count) != 0 || count != 1)
    return std::nullopt;
  if (operations->atom == DW_OP_addr) return operations->number;
  Dwarf_Attribute indexed;
  Dwarf_Addr address = 0;
  if (operations->atom != DW_OP_addrx ||
      dwarf_getlocation_attr(&location, operations, &indexed) != 0 ||
      dwarf_formaddr(&indexed, &address) != 0)
    return std::nullopt;
  return address;
}

}  // namespace

const char* text_of(Dwarf_Die& entry, unsigned attribute) {
  Dwarf_Attribute value;
  return dwarf_formstring(dwarf_attr_integrate(&entry, attribute, &value));
}

std::optional<Dwarf_Word> number_of(Dwarf_Die& entry, unsigned attribute) {
  Dwarf_Attribute value;
  Dwarf_Word number = 0;
  if (dwarf_formudata(dwarf_attr_integrate(&entry, attribute, &value), &number) != 0)
    return std::nullopt;
  return number;
}

std::optional<Dwarf_Die> type_of(Dwarf_Die& entry) {
  Dwarf_Attribute value;
  Dwarf_Die type;
  if (dwarf_formref_die(dwarf_attr_integrate(&entry, DW_AT_type, &value), &type) == nullptr)
    return std::nullopt;
  return type;
}

std::string full_path(Dwarf_Die& unit, const char* file) {
  if (file == nullptr) return "";
  const char* folder = text_of(unit, DW_AT_comp_dir);
  return (std::filesystem::path(folder != nullptr ? folder : "") / file).lexically_normal();
}

std::string demangled(const char* symbol) {
  if (symbol == nullptr) return "?";
  return symbol[0] == '_' ? boost::core::demangle(symbol) : symbol;
}

std::string without_unnamed_scopes(std::string name) {
  constexpr std::string_view unnamed = "(anonymous namespace)::";
  for (std::size_t at = 0; (at = name.find(unnamed, at)) != std::string::npos;)
    name.erase(at, unnamed.size());
  return name;
}

Unit::Unit(Dwarf_Die its_entry, Dwarf_Addr its_bias) : entry(its_entry), bias(its_bias) {
  index(entry);
}

// The code of a lambda hangs below entries that do not cover it, which `dwarf_getscopes` omits.
void Unit::index(Dwarf_Die parent) {
  for_each_child(parent, [&](Dwarf_Die& child) {
    const int tag = dwarf_tag(&child);
    if (tag == DW_TAG_inlined_subroutine) return;
    if (const auto address = tag == DW_TAG_variable ? static_address_of(child) : std::nullopt)
      variables_.try_emplace(*address + bias, child);
    Dwarf_Addr base = 0;
    Dwarf_Addr begin = 0;
    Dwarf_Addr end = 0;
    for (std::ptrdiff_t next = 0;
         tag == DW_TAG_subprogram && (next = dwarf_ranges(&child, next, &base, &begin, &end)) > 0;)
      functions_.try_emplace(end + bias, Function{begin + bias, child});
    index(child);
  });
}

std::optional<Dwarf_Die> Unit::function_at(std::uintptr_t address) const {
  const auto next = functions_.upper_bound(address);
  if (next == functions_.end() || next->second.begin > address) return std::nullopt;
  return next->second.entry;
}

std::optional<Dwarf_Die> Unit::variable_at(std::uintptr_t address) const {
  const auto found = variables_.find(address);
  return found != variables_.end() ? std::optional(found->second) : std::nullopt;
}

DebugInfo::DebugInfo() : session_(dwfl_begin(&callbacks)) {
  if (session_ == nullptr) return;
  dwfl_linux_proc_report(session_, getpid());
  dwfl_report_end(session_, nullptr, nullptr);
}

DebugInfo::~DebugInfo() { dwfl_end(session_); }

Dwfl_Module* DebugInfo::module_at(std::uintptr_t address) const {
  return dwfl_addrmodule(session_, address);
}

// Zeroed variables may lie past the part of a module that is mapped from its file.
Dwfl_Module* DebugInfo::module_around(std::uintptr_t address) const {
  Dl_info found{};
  if (dladdr(reinterpret_cast<void*>(address), &found) == 0) return nullptr;
  return module_at(reinterpret_cast<std::uintptr_t>(found.dli_fbase));
}

// Clang writes no address table, so the units are searched one by one.
Unit* DebugInfo::unit_at(std::uintptr_t address) {
  Dwfl_Module* module = module_at(address);
  Dwarf_Addr bias = 0;
  for (Dwarf_Die* unit = nullptr;
       module != nullptr && (unit = dwfl_module_nextcu(module, unit, &bias)) != nullptr;) {
    if (dwarf_haspc(unit, address - bias) > 0)
      return &units_.try_emplace(unit->addr, *unit, bias).first->second;
  }
  return nullptr;
}

std::optional<DebugInfo::Symbol> DebugInfo::symbol_around(std::uintptr_t address) const {
  Dwfl_Module* module = module_around(address);
  GElf_Off offset = 0;
  GElf_Sym symbol{};
  const char* name = module != nullptr ? dwfl_module_addrinfo(module, address, &offset, &symbol,
                                                              nullptr, nullptr, nullptr)
                                       : nullptr;
  if (name == nullptr || offset >= symbol.st_size) return std::nullopt;
  return Symbol{demangled(name), address - offset};
}

}  // namespace heddle::detail
