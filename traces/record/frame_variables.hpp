// The variables of a function that is waiting for a call to return.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "kernel/variable_finder.hpp"
#include "record/debug_info.hpp"

namespace heddle::detail {

/// Nothing if that memory cannot be read. A variable may hold any number before it is set.
std::optional<std::uintptr_t> read_pointer(std::uintptr_t address);

struct LiveVariable {
  std::string name;
  Dwarf_Die type;
  std::uintptr_t place;  ///< Its address, or else its first word.
  bool is_in_memory;
  bool is_set;  ///< The function has got past its declaration.
};

class FrameVariables {
 public:
  explicit FrameVariables(DebugInfo& info) : info_(info) {}

  /// Those of the user's code and of its libraries, innermost first. The standard library's and
  /// heddle's are left out, as are those that optimisation has taken away.
  std::vector<LiveVariable> of(const LiveFrame& frame);
  /// Null without debug information.
  Unit* unit_of(const LiveFrame& frame) { return scope_at(frame.return_address).unit; }

 private:
  struct Declaration {
    Dwarf_Die entry;
    bool is_set;
  };
  struct Scope {
    Unit* unit = nullptr;
    std::optional<Dwarf_Die> function{};
    std::vector<Declaration> declarations{};
  };

  Scope& scope_at(std::uintptr_t return_address);
  static void collect(Scope& scope, Dwarf_Die block, Dwarf_Addr pc, bool is_shown, int line);

  DebugInfo& info_;
  std::map<std::uintptr_t, Scope> scopes_;
};

}  // namespace heddle::detail
