#include <heddle/catch2.hpp>

TEST_CASE("deposits") {
  SECTION("add up") {
    HEDDLE_CHECK([] {
      const int amount = heddle::draw(rc::gen::inRange(0, 1000));
      heddle::Atomic<int> balance{0};
      const auto deposit = [&] {
        if (amount < 100) {
          balance += amount;
        } else {
          balance = balance + amount;  // The bug: large deposits take two steps.
        }
      };
      heddle::Task other = heddle::spawn("other", deposit);
      deposit();
      other.join();
      CAPTURE(amount);
      REQUIRE(balance.load() == 2 * amount);
    });
  }
}
