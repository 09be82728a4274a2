// One property, with heddle and without.
#include <rapidcheck.h>

#include <testing/catch.hpp>

#ifdef WITH_HEDDLE
#include <heddle/catch2.hpp>

TEST_CASE("doubling") {
  HEDDLE_CHECK([] {
    const int number = heddle::draw(rc::gen::inRange(0, 100));
    heddle::Atomic<int> total{number};
    heddle::spawn([&] { total += number; }).join();
    REQUIRE(total.load() == 2 * number);
  });
}
#else
TEST_CASE("doubling") {
  REQUIRE(rc::check([] {
    const int number = *rc::gen::inRange(0, 100);
    RC_ASSERT(number + number == 2 * number);
  }));
}
#endif
