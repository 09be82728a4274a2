#include <gmock/gmock.h>

#include <heddle/gtest.hpp>

#include "updates.hpp"

namespace {

class Listener {
 public:
  MOCK_METHOD(void, hear, (int));
};

TEST(Check, Holds) {
  HEDDLE_CHECK([] { ASSERT_GT(racing_sum(1), 0); }, {.runs = 50});
}

TEST(Check, Fails) {
  HEDDLE_CHECK([] { EXPECT_EQ(racing_sum(1), 2) << "in a run"; });
}

TEST(Check, CallsAMockWrongly) {
  HEDDLE_CHECK([] {
    Listener listener;
    EXPECT_CALL(listener, hear(2));
    listener.hear(racing_sum(1));
  });
}

TEST(Check, CallsAMockRightly) {
  HEDDLE_CHECK([] {
    Listener listener;
    EXPECT_CALL(listener, hear(2)).Times(2);
    std::thread other([&] { listener.hear(2); });
    listener.hear(2);
    other.join();
  });
}

TEST(Plain, Fails) { EXPECT_EQ(racing_sum(1), 2); }

}  // namespace
