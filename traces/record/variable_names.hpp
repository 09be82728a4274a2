#pragma once

#include "kernel/variable_finder.hpp"
#include "record/frame_variables.hpp"
#include "record/type_layout.hpp"

namespace heddle::detail {

/// Finds what the program calls an address: the variable that holds it, or else one that leads
/// there through pointers.
class VariableNames final : public VariableFinder {
 public:
  explicit VariableNames(DebugInfo& info) : info_(info), frame_variables_(info) {}

  std::string name_at(std::uintptr_t address, std::span<const LiveFrame> frames) override;

 private:
  std::string find(std::uintptr_t address, std::span<const LiveFrame> frames);

  DebugInfo& info_;
  FrameVariables frame_variables_;
  PointerMembers pointers_;
};

}  // namespace heddle::detail
