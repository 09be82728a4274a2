#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "kernel/execution.hpp"

namespace heddle::detail {

/// The part that an address plays in a race. Each kind of suppression looks at some of these.
enum class Role : std::uint8_t {
  frame,         ///< A return address anywhere in the stack of an access.
  access,        ///< The innermost one.
  library_call,  ///< The innermost one, where the C or the C++ library has made the access.
  variable,      ///< The memory itself.
};

/// An address and its role, in one number.
struct Question {
  static constexpr int role_shift = 56;

  static std::uintptr_t about(std::uintptr_t address, Role role) {
    return address | static_cast<std::uintptr_t>(role) << role_shift;
  }
  static Role role_of(std::uintptr_t question) { return static_cast<Role>(question >> role_shift); }
  static std::uintptr_t address_of(std::uintptr_t question) {
    return question % (std::uintptr_t{1} << role_shift);
  }
};

/// Knows the functions and the variables of the program, from its debug information.
class FrameClassifier {
 public:
  virtual ~FrameClassifier() = default;
  /// Whether the program has suppressions of its own, besides those of the rules.
  [[nodiscard]] virtual bool has_own_suppressions() const = 0;
  /// The answer to a `Question` under these suppressions, if it is known already.
  virtual std::optional<FrameKind> recall(std::uintptr_t question,
                                          const std::vector<std::string>& suppressions) = 0;
  /// Reads the debug information, which is slow.
  virtual FrameKind look_up(std::uintptr_t question,
                            const std::vector<std::string>& suppressions) = 0;
  virtual void remember(std::uintptr_t question, const std::vector<std::string>& suppressions,
                        FrameKind kind) = 0;
};

/// Whether the user has given any suppressions.
bool has_suppressions(const Execution& run, const FrameClassifier& classifier);

/// A race between an earlier access and one that the calling task is making.
struct Race {
  struct Side {
    Backtrace frames;  ///< As many as are known, and at least one.
    bool through_library;
  };

  Side earlier, later;
  std::uintptr_t begin, end;  ///< The bytes that both use.
};

/// Whether a race goes unreported, because it is suppressed or may well be none.
bool is_excused(Execution& run, FrameClassifier& classifier, const Race& race);

}  // namespace heddle::detail
