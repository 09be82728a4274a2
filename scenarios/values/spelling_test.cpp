#include "values/spelling.hpp"

#include <heddle/value.hpp>
#include <testing/catch.hpp>

namespace heddle::detail {
namespace {

TEST_CASE("an hour and a half has many spellings") {
  for (const char* text : {"5400", "5.4E+03", "5400s", "90m", "1h30m", "1h 30m", "1.5h",
                           "1 hour 30 minutes", "1 Hour and 30 Min", "01:30:00", "PT1H30M", "pt90m",
                           "P0DT5400S", "5400000ms", " 5400.0 "}) {
    INFO(text);
    CHECK(read_duration(text) == 5400 * one_second);
  }
}

TEST_CASE("a duration that is unclear or too long is refused, with the cause") {
  CHECK_THROWS_WITH(read_duration("1:30"), says("hours and minutes or minutes and seconds"));
  CHECK_THROWS_WITH(read_duration("-1s"), says("negative"));
  CHECK_THROWS_WITH(read_duration("99999999999999999999999999w"), says("limit of 100 years"));
  for (const char* text : {"", "soon", "1h30", "P1M", "1 month", "h", "1:60:00", "P"}) {
    INFO(text);
    CHECK_THROWS_AS(read_duration(text), BadValue);
  }
}

TEST_CASE("one instant has many spellings") {
  for (const char* text :
       {"2026-10-15T22:00:00Z", "2026-10-15 22:00", "2026-10-16T00:00:00+02:00",
        "2026-10-15 17:00:00 -0500", "2026/10/15 10:00 PM", "2026-10-15t22:00:00.000 UTC"}) {
    INFO(text);
    CHECK(read_time(text).nanos == default_start);
  }
  CHECK(time_text(default_start + one_second / 4) == "2026-10-15T22:00:00.25Z");
  CHECK_THROWS_WITH(read_time("03/04/2026"), says("ambiguous"));
  CHECK_THROWS_WITH(read_time("2026-02-30"), says("no day of the calendar"));
}

TEST_CASE("a word keeps its spelling") {
  for (const char* word : {"007", "no", "1.10", "1e3", "null", "TRUE"})
    CHECK(Value::from_word(word).text() == word);
  CHECK(Value::from_word("007").kind() == Value::Kind::text);
  CHECK(Value::from_word("-7").integer() == -7);
}

}  // namespace
}  // namespace heddle::detail
