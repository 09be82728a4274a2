#include "values/spelling.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <chrono>
#include <cmath>

namespace heddle::detail {
namespace {

__extension__ using Wide = __int128;

constexpr std::string_view digits = "0123456789";
constexpr Nanos one_minute = 60 * one_second;
constexpr Nanos one_hour = 60 * one_minute;

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower) {
    if (letter >= 'A' && letter <= 'Z') letter = static_cast<char>(letter - 'A' + 'a');
  }
  // Spreadsheets and web pages put these between a number and its unit.
  for (const std::string_view blank : {"\u00a0", "\u202f"}) {
    for (std::size_t at = 0; (at = lower.find(blank, at)) != std::string::npos && at < 64;)
      lower.replace(at, blank.size(), " ");
  }
  return lower;
}

/// Reads text from left to right.
class Scanner {
 public:
  explicit Scanner(std::string_view text) : rest_(text) {}

  [[nodiscard]] bool done() const { return rest_.empty(); }
  bool take(std::string_view prefix) {
    if (!rest_.starts_with(prefix)) return false;
    rest_.remove_prefix(prefix.size());
    return true;
  }
  std::string_view take_any(std::string_view letters) {
    return take_first(rest_.find_first_not_of(letters));
  }
  std::string_view take_until(std::string_view letters) {
    return take_first(rest_.find_first_of(letters));
  }

  std::optional<int> number(std::size_t fewest, std::size_t most) {
    const std::string_view found = take_first(std::min(rest_.find_first_not_of(digits), most));
    int value = 0;
    std::from_chars(found.data(), found.data() + found.size(), value);
    return found.size() >= fewest ? std::optional(value) : std::nullopt;
  }

  /// A decimal number, in billionths. Very large ones saturate.
  std::optional<Wide> decimal() {
    const std::string_view whole = take_any(digits);
    const std::string_view fraction = take(".") ? take_any(digits) : "";
    if (whole.empty() && fraction.empty()) return std::nullopt;
    Wide value = 0;
    for (const char digit : whole) value = std::min<Wide>(value * 10 + (digit - '0'), never);
    for (std::size_t position = 0; position < 9; ++position) {
      value = value * 10 + (position < fraction.size() ? fraction[position] - '0' : 0);
    }
    return value;
  }

 private:
  std::string_view take_first(std::size_t count) {
    const std::string_view taken = rest_.substr(0, count);
    rest_.remove_prefix(taken.size());
    return taken;
  }

  std::string_view rest_;
};

std::optional<Nanos> unit_named(std::string_view name) {
  constexpr auto units = std::to_array<std::pair<std::string_view, Nanos>>({
      {" ns nsec nanosecond nanoseconds ", 1},
      {" us µs μs usec microsecond microseconds ", 1'000},
      {" ms msec msecs millis millisecond milliseconds ", 1'000'000},
      {" s sec secs second seconds ", one_second},
      {" m min mins minute minutes ", one_minute},
      {" h hr hrs hour hours ", one_hour},
      {" d day days ", one_day},
      {" w wk week weeks ", 7 * one_day},
  });
  const std::string key = fmt::format(" {} ", name);
  for (const auto& [names, unit] : units) {
    if (names.find(key) != std::string_view::npos) return unit;
  }
  return std::nullopt;
}

Wide scaled(Wide billionths, Nanos unit) {
  return billionths / one_second * unit + billionths % one_second * unit / one_second;
}

/// Reads "23:40", "23:40:05" or "23:40:05.25", with any number of hours.
std::optional<Wide> read_clock_time(Scanner& scanner) {
  const auto hours = scanner.number(1, 9);
  const auto minutes = scanner.take(":") ? scanner.number(2, 2) : std::nullopt;
  const auto seconds = scanner.take(":") ? scanner.decimal() : Wide{0};
  if (!hours || !minutes || !seconds || *minutes > 59 || *seconds >= one_minute)
    return std::nullopt;
  return Wide{*hours} * one_hour + Wide{*minutes} * one_minute + *seconds;
}

/// Reads "1h30m" or "1 hour and 30 minutes". With `iso`, reads what follows the "p" of "pt1h30m".
std::optional<Wide> read_amounts(Scanner& scanner, bool iso) {
  Wide total = 0;
  bool in_date = iso;
  for (bool first = true; first || !scanner.done(); first = false) {
    if (in_date && scanner.take("t")) in_date = false;
    const auto amount = scanner.decimal();
    scanner.take_any(" ");
    const std::string_view name = scanner.take_until(iso ? "0123456789t" : "0123456789 ,");
    const auto unit =
        name.empty() && first && !iso && scanner.done() ? one_second : unit_named(name);
    // In ISO 8601, an M before the T is a month, which has no fixed length.
    if (!amount || !unit || (in_date && *unit < one_day)) return std::nullopt;
    total = std::min<Wide>(total + scaled(*amount, *unit), never);
    scanner.take_any(" ,");
    scanner.take("and ");
  }
  return total;
}

/// Reads a time of day, with any "pm" and any "Z", "UTC" or "+02:00" after it. Gives it in UTC.
std::optional<Nanos> read_time_of_day(Scanner& scanner) {
  auto clock_time = read_clock_time(scanner);
  if (!clock_time || *clock_time > one_day) return std::nullopt;
  auto time = static_cast<Nanos>(*clock_time);
  scanner.take_any(" ");
  if (const bool pm = scanner.take("pm"); pm || scanner.take("am")) {
    if (time < one_hour || time >= 13 * one_hour) return std::nullopt;
    time = time % (12 * one_hour) + (pm ? 12 * one_hour : 0);
    scanner.take_any(" ");
  }
  if (!scanner.take("z") && !scanner.take("utc")) scanner.take("gmt");
  if (const bool east = scanner.take("+"); east || scanner.take("-")) {
    const auto hours = scanner.number(1, 2);
    scanner.take(":");
    const auto minutes = scanner.done() ? 0 : scanner.number(2, 2);
    if (!hours || !minutes || *hours > 23 || *minutes > 59) return std::nullopt;
    time -= (east ? 1 : -1) * (*hours * one_hour + *minutes * one_minute);
  }
  return scanner.done() ? std::optional(time) : std::nullopt;
}

std::optional<Nanos> read_date(Scanner& scanner, std::string_view text) {
  const auto year = scanner.number(4, 4);
  const auto part = [&] {
    return scanner.take("-") || scanner.take("/") ? scanner.number(1, 2) : std::nullopt;
  };
  const auto month = part();
  const auto day = part();
  if (!year || !month || !day) return std::nullopt;
  const auto date = std::chrono::year(*year) / *month / *day;
  if (!date.ok()) throw BadValue(fmt::format("\"{}\" is no day of the calendar", text));
  if (*year < 1970 || *year > 2150) {
    throw BadValue(fmt::format("\"{}\" is outside the clock's years, 1970 to 2150", text));
  }
  const Nanos midnight = std::chrono::sys_days(date).time_since_epoch().count() * one_day;
  if (scanner.done()) return midnight;
  if (!scanner.take("t") && scanner.take_any(" ").empty()) return std::nullopt;
  const auto time = read_time_of_day(scanner);
  return time ? std::optional(midnight + *time) : std::nullopt;
}

Nanos within_day(Nanos time) { return (time % one_day + one_day) % one_day; }

}  // namespace

std::string folded(std::string_view word) {
  std::string plain = lower_case(trimmed(word));
  std::ranges::replace_if(
      plain, [](char letter) { return letter == '-' || letter == ' '; }, '_');
  return plain;
}

std::vector<std::string> comma_separated(std::string_view text) {
  std::vector<std::string> words;
  for (Scanner scanner(text); !scanner.done(); scanner.take(",")) {
    if (const std::string_view word = trimmed(scanner.take_until(",")); !word.empty())
      words.emplace_back(word);
  }
  return words;
}

std::optional<bool> read_boolean(std::string_view text) {
  const std::string word = folded(text);
  if (word == "true" || word == "yes" || word == "on") return true;
  if (word == "false" || word == "no" || word == "off") return false;
  return std::nullopt;
}

std::optional<double> read_real(std::string_view text) {
  std::string number(trimmed(text));
  if (number.starts_with('+')) number.erase(0, 1);
  if (!number.starts_with('_')) std::erase(number, '_');
  double value = 0;
  const auto [end, error] = std::from_chars(number.data(), number.data() + number.size(), value);
  if (error != std::errc{} || *end != '\0' || !std::isfinite(value)) return std::nullopt;
  return value;
}

std::optional<std::int64_t> read_integer(std::string_view text) {
  text = trimmed(text);
  std::int64_t value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error == std::errc{} && end == text.data() + text.size()) return value;
  // "2.0", "1e6" and "10_000", as far as a double is exact.
  const auto real = read_real(text);
  if (!real || *real != std::trunc(*real) || std::abs(*real) > 9e15) return std::nullopt;
  return static_cast<std::int64_t>(*real);
}

Nanos read_duration(std::string_view text) {
  const std::string lower = lower_case(trimmed(text));
  if (lower.starts_with('-')) throw BadValue(fmt::format("the duration \"{}\" is negative", text));
  // A spreadsheet may write a bare number with an exponent.
  if (const auto seconds = read_real(lower); seconds && lower.find('e') != std::string::npos)
    return read_duration(fmt::format("{:.9f}", *seconds));
  const auto colons = std::ranges::count(lower, ':');
  if (colons == 1) {
    throw BadValue(fmt::format(
        "\"{}\" could be hours and minutes or minutes and seconds; write 01:30:00 or 1h30m", text));
  }
  Scanner scanner(lower);
  const bool iso = scanner.take("p");
  const auto span = colons != 0 && !iso ? read_clock_time(scanner) : read_amounts(scanner, iso);
  if (!span || !scanner.done()) {
    throw BadValue(
        fmt::format("\"{}\" is no duration; write it like 250ms, 90s, 1h30m or 2 days", text));
  }
  if (*span > longest_duration) {
    throw BadValue(fmt::format("the duration \"{}\" is over the limit of 100 years", text));
  }
  return static_cast<Nanos>(*span);
}

WrittenTime read_time(std::string_view text) {
  const std::string lower = lower_case(trimmed(text));
  if (lower.starts_with('+')) return {WrittenTime::Kind::offset, read_duration(lower.substr(1))};
  if (Scanner scanner(lower); const auto time = read_time_of_day(scanner)) {
    return {WrittenTime::Kind::time_of_day, within_day(*time)};
  }
  if (Scanner scanner(lower); const auto date = read_date(scanner, text)) {
    return {WrittenTime::Kind::date, *date};
  }
  if (Scanner scanner(lower); scanner.number(1, 2) && !scanner.take_any("/.-").empty()) {
    throw BadValue(fmt::format(
        "\"{}\" is ambiguous: either the day or the month may come first; write it like 2026-04-03",
        text));
  }
  throw BadValue(fmt::format(
      "\"{}\" is no time; write it like 23:40, 2026-10-15T23:40:00Z or, from the start, +1h",
      text));
}

Nanos WrittenTime::next(Nanos now, Nanos start) const {
  if (kind == Kind::time_of_day) return saturating_add(now, within_day(nanos - now));
  return kind == Kind::offset ? saturating_add(start, nanos) : nanos;
}

Nanos WrittenTime::latest(Nanos now, Nanos start) const {
  return kind == Kind::time_of_day ? now - within_day(now - nanos) : next(now, start);
}

std::string time_text(Nanos time) {
  const Nanos of_day = within_day(time);
  const std::chrono::year_month_day date{
      std::chrono::sys_days(std::chrono::days(time / one_day - (time % one_day < 0 ? 1 : 0)))};
  std::string fraction = fmt::format(".{:09}", of_day % one_second);
  fraction.erase(fraction.find_last_not_of(".0") + 1);
  return fmt::format("{:04}-{:02}-{:02}T{:02}:{:02}:{:02}{}Z", int{date.year()},
                     unsigned{date.month()}, unsigned{date.day()}, of_day / one_hour,
                     of_day / one_minute % 60, of_day / one_second % 60, fraction);
}

}  // namespace heddle::detail
