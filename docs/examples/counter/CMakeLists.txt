cmake_minimum_required(VERSION 3.22)
project(counter CXX)

find_package(heddle REQUIRED)

add_executable(counter counter.cpp)
target_link_libraries(counter PRIVATE heddle::heddle)

add_executable(counter_test counter_test.cpp)
target_link_libraries(counter_test PRIVATE heddle::catch2 Catch2::Catch2WithMain)
