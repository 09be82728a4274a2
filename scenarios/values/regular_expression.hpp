#pragma once

#include <memory>
#include <string>

namespace heddle::detail {

/// A pattern in Perl's syntax, for a whole text. The work and the memory of a match are limited.
class RegularExpression {
 public:
  /// Throws `BadValue`.
  explicit RegularExpression(std::string pattern);

  /// Throws `BadValue` if it passes a limit before it can tell.
  [[nodiscard]] bool matches(const std::string& text) const;

 private:
  std::string pattern_;
  std::shared_ptr<void> code_;
};

}  // namespace heddle::detail
