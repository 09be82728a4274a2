// A suite that knows nothing of heddle.
#include <gtest/gtest.h>

#include <chrono>
#include <cstdlib>
#include <fstream>
#include <thread>

#include "updates.hpp"

namespace {

TEST(Sum, IsPositive) { EXPECT_GT(racing_sum(1), 0); }
TEST(Sum, OfOnes) { EXPECT_EQ(racing_sum(1), 2) << "an update <is> lost"; }
TEST(Sum, OfTens) { ASSERT_EQ(racing_sum(10), 20); }
TEST(Alone, WritesAFile) { EXPECT_TRUE(std::ofstream("written") << "text"); }
TEST(Alone, SkipsItself) { GTEST_SKIP() << "not today"; }
TEST(Alone, DISABLED_Fails) { FAIL(); }
TEST(DeathTest, Dies) { EXPECT_DEATH(std::abort(), ""); }
TEST(DeathTest, Survives) { EXPECT_DEATH(std::ofstream("real"), ""); }

TEST(Long, TakesManySteps) {
  for (int round = 0; round < 20'000; ++round) ASSERT_GT(racing_sum(1), 0);
}

TEST(Long, FailsLate) {
  std::atomic<int> count{0};
  while (++count < 4'100'000) {
  }
  EXPECT_EQ(count, 0);
}

TEST(Long, RacesLate) {
  std::atomic<int> count{0};
  while (++count < 4'100'000) {
  }
  static int shared = 0;
  std::thread other([] { ++shared; });
  EXPECT_LT(shared, 2);
  other.join();
}

class Amounts : public testing::TestWithParam<int> {};
TEST_P(Amounts, AddUp) { EXPECT_EQ(racing_sum(GetParam()), 2 * GetParam()); }
INSTANTIATE_TEST_SUITE_P(Small, Amounts, testing::Values(0, 3));

}  // namespace
