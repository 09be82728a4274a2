#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "kernel/outcome.hpp"

namespace heddle::detail {

/// Which task took and released which lock, and when. A moment is the length of the journal.
class LockLog {
 public:
  void take(std::size_t moment, TaskId task, std::uint32_t lock, std::string name,
            std::uint32_t backtrace) {
    changes_.push_back({moment, task, lock, backtrace, std::move(name)});
  }
  void release(std::size_t moment, TaskId task, std::uint32_t lock) {
    changes_.push_back({moment, task, lock, 0, ""});
  }
  void rename(std::uint32_t lock, const std::string& before, const std::string& after);

  /// Adds the locks that its task held at that moment to `activity`, each with where it was taken.
  /// False if there were none.
  bool describe(TaskActivity& activity, std::size_t moment) const;

 private:
  struct Change {
    std::size_t moment;
    TaskId task;
    std::uint32_t lock;
    std::uint32_t backtrace;
    std::string name;  ///< Empty for a release.
  };

  std::vector<Change> changes_;
};

}  // namespace heddle::detail
