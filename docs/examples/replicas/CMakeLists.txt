cmake_minimum_required(VERSION 3.22)
project(replicas CXX)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE RelWithDebInfo)  # Optimised code is searched faster.
endif()
find_package(heddle REQUIRED)

add_library(store store.cpp)
target_compile_features(store PUBLIC cxx_std_20)
heddle_instrument(store)

add_executable(store_test store_test.cpp)
target_link_libraries(store_test PRIVATE store)
heddle_instrument(store_test)

add_executable(replicas-sim system.cpp)
target_link_libraries(replicas-sim PRIVATE store heddle::main)
heddle_instrument(replicas-sim)
