cmake_minimum_required(VERSION 3.22)
project(fetched CXX)

include(FetchContent)
FetchContent_Declare(heddle GIT_REPOSITORY ${HEDDLE_URL} GIT_TAG ${HEDDLE_COMMIT})
FetchContent_MakeAvailable(heddle)
find_package(Catch2 REQUIRED)

add_executable(counter_test ../counter/counter_test.cpp)
target_link_libraries(counter_test PRIVATE heddle::catch2 Catch2::Catch2WithMain)

add_executable(account-sim ../account/account.cpp)
target_link_libraries(account-sim PRIVATE heddle::main)
