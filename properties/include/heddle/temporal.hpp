// Properties about time.
#pragma once

#include <functional>
#include <heddle/clock.hpp>
#include <heddle/require.hpp>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <unordered_map>
#include <utility>

namespace heddle {

/// For as long as the result lives, `holds` must be true between all steps.
[[nodiscard]] Watch always(std::string property, std::function<bool()> holds);

/// Waits until `holds` is true between two steps, and fails the run if that takes longer than
/// `within`. What happens at the very deadline still counts. No fault strikes meanwhile, so the
/// code has a fair chance. A cancellation point.
void eventually(std::string_view property, detail::Timeout within,
                const std::function<bool()>& holds);

/// Checks anything that expires keys after a silence: a key expires at the first sweep for which
/// `now - last seen > limit`, so at exactly the limit it is still alive. A sweep costs time in the
/// keys that expire, not in all keys.
class DeadlineChecker {
 public:
  explicit DeadlineChecker(detail::Timeout limit, std::string property = "deadline");

  /// A sign of life from `when`. An older one than the last changes nothing but revives the key.
  void seen(const std::string& key, Clock::time_point when);
  [[nodiscard]] std::optional<Clock::time_point> last_seen(const std::string& key) const;
  /// The code under test looked at `now`, and newly declared these keys expired.
  void swept(Clock::time_point now, std::span<const std::string> expired);

 private:
  Clock::duration limit_;
  std::string property_;
  std::unordered_map<std::string, Clock::time_point> last_seen_;
  std::set<std::pair<Clock::time_point, std::string>> alive_;
};

}  // namespace heddle
