cmake_minimum_required(VERSION 3.22)
project(account CXX)

find_package(heddle REQUIRED)

add_executable(account-sim account.cpp)
target_link_libraries(account-sim PRIVATE heddle::main)
