// A user's test binary, for a sweep to search.
#include <unistd.h>

#include <heddle/catch2.hpp>
#include <testing/catch.hpp>

namespace {

int racing_sum() {
  heddle::Atomic<int> total{0};
  const auto add = [&] { total.store(total.load() + 1); };
  heddle::Task a = heddle::spawn("a", add);
  add();
  a.join();
  return total.load();
}

TEST_CASE("two bugs") {
  HEDDLE_CHECK([] {
    REQUIRE(heddle::choose(0, 9) != 9);
    REQUIRE(racing_sum() == 2);
  });
}

TEST_CASE("sound") {
  HEDDLE_CHECK([] { REQUIRE(racing_sum() >= 1); }, {.runs = 100});
}

TEST_CASE("picky", "[.]") {
  HEDDLE_CHECK(
      [] { RC_PRE(heddle::choose(0, 3) + heddle::choose(0, 3) + heddle::choose(0, 3) == 0); });
}

TEST_CASE("slow", "[.]") {
  HEDDLE_CHECK([] { usleep(30'000); });
}

TEST_CASE("endless", "[.]") {
  HEDDLE_CHECK([] {
    for (const volatile bool lost = racing_sum() != 2; lost;) {
    }
  });
}

}  // namespace
