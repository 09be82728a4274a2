add_library(heddle_main STATIC
  cli/flags.cpp cli/list.cpp cli/main.cpp cli/program.cpp cli/replay.cpp cli/results.cpp
  cli/run.cpp cli/show.cpp)
target_include_directories(heddle_main PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(heddle_main INTERFACE heddle_heddle PRIVATE
  $<BUILD_INTERFACE:heddle_scenarios_internals> $<BUILD_INTERFACE:CLI11::CLI11>
  $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)
# Nothing here is hot, and CLI11 and nlohmann/json are slow to optimise.
target_compile_options(heddle_main PRIVATE -O0)
heddle_export(heddle_main main)

add_executable(heddle)
target_link_libraries(heddle PRIVATE heddle_model heddle_main)
install(TARGETS heddle)

add_executable(heddle-bench EXCLUDE_FROM_ALL 
  benchmarks/main.cpp benchmarks/search.cpp benchmarks/speed.cpp)
target_include_directories(heddle-bench PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(heddle-bench PRIVATE heddle::heddle)

if(HEDDLE_TESTS)
  find_package(Python3 REQUIRED COMPONENTS Interpreter)
  foreach(name IN ITEMS commands defects package)
    add_test(NAME "end to end: ${name}" COMMAND Python3::Interpreter -B -m unittest test_${name}
             WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/e2e)
    set_tests_properties("end to end: ${name}" PROPERTIES ENVIRONMENT
      "HEDDLE_BUILD=${PROJECT_BINARY_DIR};CXX=${CMAKE_CXX_COMPILER};CXXFLAGS=${CMAKE_CXX_FLAGS}")
  endforeach()
endif()
