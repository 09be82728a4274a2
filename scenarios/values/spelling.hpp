// The ways in which people write words, numbers, durations and dates.
#pragma once

#include <cstdint>
#include <heddle/clock.hpp>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "render/words.hpp"

namespace heddle::detail {

/// A value cannot be read as what it should be. The message says why, but not where.
struct BadValue : std::runtime_error {
  using std::runtime_error::runtime_error;
};

inline constexpr Nanos one_second = 1'000'000'000;
inline constexpr Nanos one_day = 86'400 * one_second;
inline constexpr Nanos longest_duration = 36'500 * one_day;

/// Folds the spellings of a word into one: lower case, with `_` for `-` and for a space.
std::string folded(std::string_view word);

/// The parts of `text` between its commas, trimmed, without the empty ones.
std::vector<std::string> comma_separated(std::string_view text);

std::optional<bool> read_boolean(std::string_view text);
std::optional<std::int64_t> read_integer(std::string_view text);
std::optional<double> read_real(std::string_view text);

/// Reads "250ms", "1h30m", "01:30:00" and the like. Throws `BadValue`.
Nanos read_duration(std::string_view text);

/// A time as written, which may leave the day open.
struct WrittenTime {
  enum class Kind : std::uint8_t { date, time_of_day, offset };
  Kind kind = Kind::date;
  Nanos nanos = 0;  ///< Since the epoch, since midnight UTC, or since the start.

  [[nodiscard]] Nanos next(Nanos now, Nanos start) const;
  [[nodiscard]] Nanos latest(Nanos now, Nanos start) const;
};

/// Reads a date, a time of day, or an offset such as "+1h". Throws `BadValue`.
WrittenTime read_time(std::string_view text);

/// Writes a time such as "2026-10-15T22:00:00Z".
std::string time_text(Nanos time);

}  // namespace heddle::detail
