// A GoogleTest program with 1,000 small tests. It is built with and without heddle-c++.
#include <gtest/gtest.h>

#include "workloads.hpp"

namespace {

class Many : public testing::TestWithParam<int> {};
TEST_P(Many, Tests) { heddle::bench::tiny<heddle::bench::RealThreads>(); }
INSTANTIATE_TEST_SUITE_P(, Many, testing::Range(0, 1000));

}  // namespace
