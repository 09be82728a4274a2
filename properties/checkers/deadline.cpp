#include <heddle/require.hpp>
#include <heddle/temporal.hpp>

#include "render/words.hpp"

namespace heddle {

using detail::duration_text;

DeadlineChecker::DeadlineChecker(detail::Timeout limit, std::string property)
    : limit_(limit.span), property_(std::move(property)) {}

void DeadlineChecker::seen(const std::string& key, Clock::time_point when) {
  Clock::time_point& last = last_seen_.try_emplace(key, when).first->second;
  alive_.erase({last, key});
  last = std::max(last, when);
  alive_.emplace(last, key);
}

std::optional<Clock::time_point> DeadlineChecker::last_seen(const std::string& key) const {
  const auto found = last_seen_.find(key);
  return found != last_seen_.end() ? std::optional(found->second) : std::nullopt;
}

void DeadlineChecker::swept(Clock::time_point now, std::span<const std::string> expired) {
  const auto complain = [&](const std::string& key, Clock::time_point last, bool should_expire) {
    require(false, property_,
            "{} has been silent for {} and the limit is {}: expected {}, but it is {}", key,
            duration_text((now - last).count()), duration_text(limit_.count()),
            should_expire ? "expired" : "alive", should_expire ? "alive" : "expired");
  };
  for (const std::string& key : expired) {
    const auto found = last_seen_.find(key);
    require(found != last_seen_.end(), property_, "{} expired, but it was never seen", key);
    if (found == last_seen_.end()) continue;
    if (now - found->second <= limit_) complain(key, found->second, false);
    alive_.erase({found->second, key});
  }
  if (alive_.empty()) return;
  const auto& [last, key] = *alive_.begin();
  if (now - last > limit_) complain(key, last, true);
}

}  // namespace heddle
