#define DOCTEST_CONFIG_IMPLEMENT_WITH_MAIN
#include <heddle/doctest.hpp>
#include <stdexcept>

#include "updates.hpp"

TEST_CASE("a check; \"holds\"") {
  HEDDLE_CHECK([] {
    REQUIRE(racing_sum(1) > 0);
    CHECK_THROWS_AS(throw std::range_error("far"), std::range_error);
    WARN(racing_sum(1) == 2);
  });
}

TEST_CASE("a check fails") {
  HEDDLE_CHECK([] {
    MESSAGE("about to add");
    CHECK(racing_sum(1) == 2);
  });
}
