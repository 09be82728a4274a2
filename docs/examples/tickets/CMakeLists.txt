cmake_minimum_required(VERSION 3.22)
project(tickets CXX)

find_package(heddle REQUIRED)

add_executable(tickets-sim system.cpp)
target_link_libraries(tickets-sim PRIVATE heddle::main)
heddle_instrument(tickets-sim)
