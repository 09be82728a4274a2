cmake_minimum_required(VERSION 3.22)
project(suites CXX)
enable_testing()
find_package(GTest REQUIRED)
find_package(doctest REQUIRED)
find_package(heddle REQUIRED)

add_executable(gtest_checks gtest_checks.cpp)
target_link_libraries(gtest_checks PRIVATE heddle::gtest GTest::gmock_main)
heddle_discover_tests(gtest_checks ARGS --seed 1 --runs 200)

add_executable(doctest_checks doctest_checks.cpp)
target_link_libraries(doctest_checks PRIVATE heddle::doctest)
heddle_discover_tests(doctest_checks)
