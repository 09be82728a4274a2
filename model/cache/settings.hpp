#pragma once

#include <chrono>
#include <concepts>
#include <memory>
#include <optional>
#include <string>

#include "cache/counters.hpp"
#include "cache/rate_limiter.hpp"
#include "cache/store.hpp"

namespace heddle::model::cache {

template <class Part, class Variant = Part, class... Args>
std::unique_ptr<Part> make_part(Args... args) {
  return std::make_unique<Variant>(args...);
}

struct Settings {
  Value size = Policy().capacity;
  bool typed = false;
  bool single_flight = false;
  std::optional<Clock::duration> ttl{};
  Clock::duration latency = std::chrono::milliseconds(300);
  std::size_t calls_per_minute = 100;

  std::unique_ptr<Store> (*make_store)(Policy) = make_part<Store>;
  std::unique_ptr<Counters> (*make_counters)() = make_part<Counters>;
  std::unique_ptr<RateLimiter> (*make_limiter)(std::size_t) = make_part<RateLimiter>;

  /// `size` as a number of entries, or nothing if it is invalid.
  [[nodiscard]] std::optional<std::size_t> capacity() const {
    if (size.text() == "unbounded") return unbounded;
    // From its text, because a scenario may put a number in quotes.
    const Value number = Value::from_word(size.text());
    if (number.kind() != Value::Kind::integer || number.integer() < 0) return std::nullopt;
    return static_cast<std::size_t>(number.integer());
  }

  /// What is wrong with these settings, or "" if they are valid.
  [[nodiscard]] std::string validation_error() const {
    if (!capacity()) {
      return fmt::format("size must be a whole number from 0, or unbounded, but is {}",
                         size.text());
    }
    if (ttl && *ttl <= Clock::duration::zero()) {
      return "ttl must be longer than 0s; leave it out for entries that never expire";
    }
    return "";
  }

  [[nodiscard]] Policy policy() const { return {capacity().value(), typed, single_flight, ttl}; }
};

/// Puts `Variant` in place of the part that it derives from.
template <class Variant>
void use(Settings& settings) {
  if constexpr (std::derived_from<Variant, Store>) {
    settings.make_store = make_part<Store, Variant>;
  } else if constexpr (std::derived_from<Variant, Counters>) {
    settings.make_counters = make_part<Counters, Variant>;
  } else {
    settings.make_limiter = make_part<RateLimiter, Variant>;
  }
}

}  // namespace heddle::model::cache
