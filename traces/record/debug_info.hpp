// The DWARF of this process, through libdw.
#pragma once

#include <dwarf.h>
#include <elfutils/libdwfl.h>

#include <cstdint>
#include <map>
#include <optional>
#include <string>

namespace heddle::detail {

/// These three also look at the entry that `entry` is an instance or the definition of.
const char* text_of(Dwarf_Die& entry, unsigned attribute);
std::optional<Dwarf_Word> number_of(Dwarf_Die& entry, unsigned attribute);
std::optional<Dwarf_Die> type_of(Dwarf_Die& entry);

template <class Visit>
void for_each_child(Dwarf_Die parent, Visit visit) {
  Dwarf_Die child;
  if (dwarf_child(&parent, &child) != 0) return;
  do {
    visit(child);
  } while (dwarf_siblingof(&child, &child) == 0);
}

/// The path of a source file that `unit` names; "" for null.
std::string full_path(Dwarf_Die& unit, const char* file);

/// One translation unit. Its members take and give addresses of this process.
class Unit {
 public:
  Unit(Dwarf_Die its_entry, Dwarf_Addr its_bias);

  [[nodiscard]] std::optional<Dwarf_Die> function_at(std::uintptr_t address) const;
  /// The variable with static storage that begins there.
  [[nodiscard]] std::optional<Dwarf_Die> variable_at(std::uintptr_t address) const;

  Dwarf_Die entry;
  Dwarf_Addr bias;  ///< What its module's addresses have been moved by.

 private:
  struct Function {
    std::uintptr_t begin;
    Dwarf_Die entry;
  };

  void index(Dwarf_Die parent);

  std::map<std::uintptr_t, Function> functions_;  ///< By their ends.
  std::map<std::uintptr_t, Dwarf_Die> variables_;
};

class DebugInfo {
 public:
  struct Symbol {
    std::string name;
    std::uintptr_t address;
  };

  DebugInfo();
  DebugInfo(const DebugInfo&) = delete;
  DebugInfo& operator=(const DebugInfo&) = delete;
  ~DebugInfo();

  /// The executable or the library that holds this code; null if none does.
  [[nodiscard]] Dwfl_Module* module_at(std::uintptr_t address) const;
  /// The same for code or a variable, and slower.
  [[nodiscard]] Dwfl_Module* module_around(std::uintptr_t address) const;
  /// The one that holds this code; null without debug information.
  Unit* unit_at(std::uintptr_t address);
  /// That of the variable with static storage that holds this byte.
  [[nodiscard]] std::optional<Symbol> symbol_around(std::uintptr_t address) const;

 private:
  Dwfl* session_;
  std::map<const void*, Unit> units_;  ///< Those that have been needed.
};

std::string demangled(const char* symbol);
std::string without_unnamed_scopes(std::string name);

}  // namespace heddle::detail
