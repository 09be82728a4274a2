#include "record/frame_variables.hpp"

#include <sys/uio.h>
#include <unistd.h>

#include <algorithm>
#include <span>
#include <utility>

#include "record/symbolizer.hpp"

namespace heddle::detail {
namespace {

struct Place {
  std::uintptr_t number;
  bool is_address;
};

std::optional<std::uintptr_t> register_of(const LiveFrame& frame, int number) {
  if (number == stack_pointer_register) return frame.stack_pointer;
  const auto* found = std::ranges::find(preserved_registers, number);
  if (found == preserved_registers.end()) return std::nullopt;
  return frame.registers[static_cast<std::size_t>(found - preserved_registers.begin())];
}

/// Works out a location. It knows the operations that compilers use for whole objects and pointers.
std::optional<Place> locate(Dwarf_Die entry, unsigned attribute, Dwarf_Addr pc,
                            const LiveFrame& frame, std::optional<std::uintptr_t> frame_base) {
  Dwarf_Attribute location;
  Dwarf_Op* operations = nullptr;
  std::size_t count = 0;
  if (dwarf_attr(&entry, attribute, &location) == nullptr ||
      dwarf_getlocation_addr(&location, pc, &operations, &count, 1) != 1)
    return std::nullopt;
  std::optional<std::uintptr_t> value;
  bool is_address = true;
  for (const Dwarf_Op& operation : std::span(operations, count)) {
    const int atom = operation.atom;
    const bool is_first = !value;
    // An object that lies in pieces is mostly a smart pointer, whose first piece is what matters.
    if (atom == DW_OP_piece) {
      if (value && is_address) value = read_pointer(*value);
      return value && operation.number == sizeof(void*) ? std::optional(Place{*value, false})
                                                        : std::nullopt;
    }
    if (is_first && atom == DW_OP_fbreg) {
      value = frame_base;
    } else if (is_first && atom == DW_OP_call_frame_cfa) {
      value = frame.callers_stack_pointer;
    } else if (is_first && atom >= DW_OP_breg0 && atom <= DW_OP_breg31) {
      value = register_of(frame, atom - DW_OP_breg0);
    } else if (is_first && atom >= DW_OP_reg0 && atom <= DW_OP_reg31) {
      value = register_of(frame, atom - DW_OP_reg0);
      is_address = false;
    } else if (!is_first && atom == DW_OP_deref) {
      value = read_pointer(*value);
    } else if (atom == DW_OP_stack_value) {
      is_address = false;
    } else if (atom != DW_OP_plus_uconst) {
      return std::nullopt;
    }
    if (!value) return std::nullopt;
    // An operation without an operand has 0 there.
    *value += operation.number;
  }
  return value ? std::optional(Place{*value, is_address}) : std::nullopt;
}

bool is_shown_function(Dwarf_Die& function) {
  const char* file = dwarf_decl_file(&function);
  const SourceFrame frame{"", file != nullptr ? file : ""};
  return !frame.is_standard() && !frame.is_heddles();
}

}  // namespace

std::optional<std::uintptr_t> read_pointer(std::uintptr_t address) {
  std::uintptr_t value = 0;
  const iovec to{&value, sizeof value};
  const iovec from{reinterpret_cast<void*>(address), sizeof value};
  if (process_vm_readv(getpid(), &to, 1, &from, 1, 0) != sizeof value) return std::nullopt;
  return value;
}

/// `line` is that of `pc`, within the innermost function.
void FrameVariables::collect(Scope& scope, Dwarf_Die block, Dwarf_Addr pc, bool is_shown,
                             int line) {
  std::vector<Dwarf_Die> variables;
  int own_line = line;
  for_each_child(block, [&](Dwarf_Die& child) {
    const int tag = dwarf_tag(&child);
    const bool is_call = tag == DW_TAG_inlined_subroutine;
    if (tag == DW_TAG_variable || tag == DW_TAG_formal_parameter) variables.push_back(child);
    if ((!is_call && tag != DW_TAG_lexical_block) || dwarf_haspc(&child, pc) <= 0) return;
    collect(scope, child, pc, is_call ? is_shown_function(child) : is_shown, line);
    if (is_call) own_line = static_cast<int>(number_of(child, DW_AT_call_line).value_or(0));
  });
  if (!is_shown) return;
  for (Dwarf_Die& variable : variables) {
    const bool is_set = dwarf_tag(&variable) == DW_TAG_formal_parameter ||
                        std::cmp_less(number_of(variable, DW_AT_decl_line).value_or(0), own_line);
    scope.declarations.push_back({variable, is_set});
  }
}

FrameVariables::Scope& FrameVariables::scope_at(std::uintptr_t return_address) {
  const auto [known, is_new] = scopes_.try_emplace(return_address);
  Scope& scope = known->second;
  if (!is_new) return scope;
  scope.unit = info_.unit_at(return_address - 1);
  if (scope.unit != nullptr) scope.function = scope.unit->function_at(return_address - 1);
  if (!scope.function) return scope;
  const Dwarf_Addr pc = return_address - 1 - scope.unit->bias;
  int line = 0;
  dwarf_lineno(dwarf_getsrc_die(&scope.unit->entry, pc), &line);
  collect(scope, *scope.function, pc, is_shown_function(*scope.function), line);
  return scope;
}

std::vector<LiveVariable> FrameVariables::of(const LiveFrame& frame) {
  Scope& scope = scope_at(frame.return_address);
  std::vector<LiveVariable> variables;
  if (scope.declarations.empty()) return variables;
  const Dwarf_Addr pc = frame.return_address - 1 - scope.unit->bias;
  const std::optional<Place> base = locate(*scope.function, DW_AT_frame_base, pc, frame, {});
  for (Declaration& declaration : scope.declarations) {
    const char* name = text_of(declaration.entry, DW_AT_name);
    const std::optional<Dwarf_Die> type = type_of(declaration.entry);
    const std::optional<Place> place = locate(declaration.entry, DW_AT_location, pc, frame,
                                              base ? std::optional(base->number) : std::nullopt);
    if (name != nullptr && type && place)
      variables.push_back({name, *type, place->number, place->is_address, declaration.is_set});
  }
  return variables;
}

}  // namespace heddle::detail
