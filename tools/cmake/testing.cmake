find_package(Catch2 REQUIRED)

add_library(heddle_test_main STATIC ${PROJECT_SOURCE_DIR}/tools/testing/main.cpp)
target_include_directories(heddle_test_main PUBLIC ${PROJECT_SOURCE_DIR}/tools/testing/include)
target_link_libraries(heddle_test_main PUBLIC Catch2::Catch2 heddle_flags)
# The tests spend far longer compiling than running.
target_compile_options(heddle_test_main PUBLIC -O0)

include(${Catch2_DIR}/Catch.cmake)

# heddle_test(NAME LINK ... SOURCES ...)
#
# A sanitized build does not select the test cases that have the tag [unsanitized].
function(heddle_test name)
  cmake_parse_arguments(PARSE_ARGV 1 test "" "" "LINK;SOURCES")
  add_executable(${name}_test ${test_SOURCES})
  target_link_libraries(${name}_test PRIVATE heddle_test_main ${test_LINK})
  set_target_properties(${name}_test PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  set_target_properties(${name}_test PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  set(selection "")
  if(CMAKE_CXX_FLAGS MATCHES "-fsanitize=")
    set(selection TEST_SPEC "~[unsanitized]")
  endif()
  catch_discover_tests(${name}_test TEST_PREFIX "${name}: " ${selection})
endfunction()
