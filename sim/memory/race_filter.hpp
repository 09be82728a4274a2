#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "kernel/execution.hpp"

namespace heddle::detail {

/// Knows the functions of the program, from its debug information.
class FrameClassifier {
 public:
  virtual ~FrameClassifier() = default;
  /// What is known of a return address already, under these suppressions.
  virtual std::optional<FrameKind> recall(std::uintptr_t address,
                                          const std::vector<std::string>& suppressions) = 0;
  /// Reads the debug information, which is slow.
  virtual FrameKind look_up(std::uintptr_t address,
                            const std::vector<std::string>& suppressions) = 0;
  virtual void remember(std::uintptr_t address, const std::vector<std::string>& suppressions,
                        FrameKind kind) = 0;
};

/// Whether a race goes unreported, between an access from `earlier_pc` and one that the calling
/// task is making from `later_pc`: because it is suppressed, or may well be none.
bool is_excused(Execution& run, FrameClassifier& classifier, std::uintptr_t earlier_pc,
                std::uintptr_t later_pc);

}  // namespace heddle::detail
