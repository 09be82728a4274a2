#pragma once

#include <cstdint>
#include <map>
#include <string>

namespace heddle {

/// Checks that whatever is begun is cleaned up exactly once, however its task ends.
class CleanupChecker {
 public:
  explicit CleanupChecker(std::string property = "cancellation_cleanup")
      : property_(std::move(property)) {}

  /// Something that will need cleaning up: a task's work, a connection, a waiter.
  void began(const std::string& what) { ++open_[what]; }
  /// It may be called from a destructor.
  void cleaned_up(const std::string& what);
  /// Call it where nothing should be left, such as just after a group has been joined.
  void finish() const;

 private:
  std::string property_;
  std::map<std::string, std::uint64_t> open_;
};

}  // namespace heddle
