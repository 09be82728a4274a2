// A suite that knows nothing of heddle.
#if __has_include(<catch2/catch_test_macros.hpp>)
#include <catch2/catch_test_macros.hpp>
#else
#include <catch2/catch.hpp>
#endif

#include "updates.hpp"

TEST_CASE("sum") { REQUIRE(racing_sum(1) > 0); }
TEST_CASE("sum, of \"ones\" [x]; $HOME") { CHECK(racing_sum(1) == 2); }
TEST_CASE("-sum of *") { REQUIRE(racing_sum(10) == 20); }
TEST_CASE("-sum of none") { REQUIRE(racing_sum(0) == 0); }
