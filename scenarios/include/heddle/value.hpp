#pragma once

#include <chrono>
#include <concepts>
#include <cstdint>
#include <heddle/clock.hpp>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace heddle {

/// Anything that a scenario can write down. Use it for an argument that takes any value. Lists and
/// maps are immutable and cheap to copy.
class Value {
 public:
  enum class Kind : std::uint8_t { null, boolean, integer, real, text, duration, time, list, map };
  using List = std::vector<Value>;
  using Map = std::vector<std::pair<std::string, Value>>;

  Value() = default;
  template <std::integral Integer>
  Value(Integer number)
      : kind_(std::same_as<Integer, bool> ? Kind::boolean : Kind::integer),
        integer_(static_cast<std::int64_t>(number)) {}
  Value(double number) : kind_(Kind::real), real_(number) {}
  Value(std::string text) : kind_(Kind::text), text_(std::move(text)) {}
  Value(std::string_view text) : Value(std::string(text)) {}
  Value(const char* text) : Value(std::string(text)) {}
  template <class Rep, class Period>
  Value(std::chrono::duration<Rep, Period> span)
      : kind_(Kind::duration), integer_(detail::to_nanos(span)) {}
  template <class Duration>
  Value(std::chrono::time_point<Clock, Duration> time)
      : kind_(Kind::time), integer_(detail::to_nanos(time.time_since_epoch())) {}
  Value(List items);
  Value(Map entries);

  /// A word without quotes: a number, `true`, `false` or `null` if it is plainly one, else text.
  /// It keeps its spelling, so `007` and `1.10` stay what they are when used as names.
  static Value from_word(std::string word);

  [[nodiscard]] Kind kind() const { return kind_; }
  /// The value of a boolean or an integer, or the nanoseconds of a duration or a time.
  [[nodiscard]] std::int64_t integer() const { return integer_; }
  [[nodiscard]] double real() const {
    return kind_ == Kind::real ? real_ : static_cast<double>(integer_);
  }
  /// The items of a list. Empty for any other kind.
  [[nodiscard]] const List& list() const;
  /// The entries of a map. Empty for any other kind.
  [[nodiscard]] const Map& map() const;

  /// Text as it is; anything else as a scenario would write it.
  [[nodiscard]] std::string text() const;

 private:
  Kind kind_ = Kind::null;
  std::int64_t integer_ = 0;
  double real_ = 0;
  std::string text_;
  std::shared_ptr<const void> parts_;
};

}  // namespace heddle
