cmake_minimum_required(VERSION 3.22)
project(threads CXX)

find_package(heddle REQUIRED)

add_executable(mailbox_test mailbox_test.cpp)
target_link_libraries(mailbox_test PRIVATE heddle::catch2 Catch2::Catch2WithMain)
heddle_instrument(mailbox_test)
