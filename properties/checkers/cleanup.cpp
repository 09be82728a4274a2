#include <heddle/cleanup.hpp>
#include <heddle/require.hpp>

#include "kernel/execution.hpp"

namespace heddle {

void CleanupChecker::cleaned_up(const std::string& what) {
  const auto found = open_.find(what);
  require(found != open_.end(), property_, "{} was cleaned up more often than it began", what);
  if (found != open_.end() && --found->second == 0) open_.erase(found);
}

void CleanupChecker::finish() const {
  detail::Execution::current("CleanupChecker").touch_everything();
  for (const auto& [what, count] : open_) require(false, property_, "{} was not cleaned up", what);
}

}  // namespace heddle
