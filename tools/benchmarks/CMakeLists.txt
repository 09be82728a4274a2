# Nothing here is built unless it is asked for.
set(bin ${PROJECT_BINARY_DIR}/bin)
include_directories(..)

add_executable(heddle-bench
  cluster.cpp compiling.cpp deep.cpp disk.cpp interpreter.cpp main.cpp meters.cpp network.cpp
  programs.cpp search.cpp speed.cpp steps.cpp sweep.cpp)
set_target_properties(heddle-bench PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
target_link_libraries(heddle-bench PRIVATE heddle::heddle heddle_scenarios_internals)
target_compile_definitions(heddle-bench PRIVATE HEDDLE_BIN="${bin}/" HEDDLE_CXX="${CMAKE_CXX_COMPILER}"
                           HEDDLE_BENCHMARKS="${CMAKE_CURRENT_SOURCE_DIR}/")

add_executable(bench-small small_program.cpp)
add_dependencies(heddle-bench heddle bench-small)

# So that clang-tidy knows how to read them.
add_library(bench-sources OBJECT computing.cpp many_tests.cpp)
add_library(bench-small-test OBJECT peers/small_test.cpp)
target_include_directories(bench-small-test PRIVATE ../testing/include)
target_compile_definitions(bench-small-test PRIVATE WITH_HEDDLE)
target_link_libraries(bench-small-test PRIVATE heddle::heddle)

find_package(Boost CONFIG QUIET COMPONENTS fiber)
if(TARGET Boost::fiber)
  add_executable(bench-fiber peers/fiber.cpp)
  target_link_libraries(bench-fiber PRIVATE Boost::fiber)
  add_dependencies(heddle-bench bench-fiber)
endif()

add_executable(bench-plain plain.cpp)
target_link_libraries(bench-plain PRIVATE heddle::heddle)
add_executable(bench-heartbeats heartbeats.cpp)
target_link_libraries(bench-heartbeats PRIVATE heddle::heddle)
add_dependencies(heddle-bench bench-heartbeats)
if(TARGET heddle_sealed)
  add_executable(bench-machines heartbeats.cpp)
  heddle_instrument(bench-machines)
  heddle_instrument(bench-plain)
  add_dependencies(heddle-bench bench-machines bench-plain)
  # bench_program(NAME SOURCE COMPILER [library...]), where COMPILER is a list that has its flags.
  function(bench_program name source compiler)
    add_custom_command(OUTPUT ${bin}/${name}
      COMMAND ${compiler} -O2 ${CMAKE_CURRENT_SOURCE_DIR}/${source} ${ARGN} -o ${bin}/${name}
      DEPENDS heddle_sealed ${PROJECT_BINARY_DIR}/lib/heddle/exec.o ${source})
    add_custom_target(${name}-built DEPENDS ${bin}/${name})
    add_dependencies(heddle-bench ${name}-built)
  endfunction()
  set(native ${CMAKE_CXX_COMPILER} -std=c++20)
  set(wrapper ${CMAKE_COMMAND} -E env HEDDLE_CXX=${CMAKE_CXX_COMPILER} ${bin}/heddle-c++ -std=c++20)
  bench_program(bench-small-exec small_program.cpp "${wrapper}")
  bench_program(bench-computing-exec computing.cpp "${wrapper}")
  bench_program(bench-computing-tsan computing.cpp "${native};-fsanitize=thread")
  bench_program(bench-suite many_tests.cpp "${native}" -lgtest -lgtest_main)
  bench_program(bench-suite-exec many_tests.cpp "${wrapper}" -lgtest -lgtest_main)
  bench_program(bench-echo echo.c cc)
  bench_program(bench-echo-exec echo.c ${bin}/heddle-cc)
  find_package(SQLite3 QUIET)
  if(SQLite3_FOUND)
    bench_program(bench-commits commits.c cc ${SQLite3_LIBRARIES})
    bench_program(bench-commits-exec commits.c ${bin}/heddle-cc ${SQLite3_LIBRARIES})
  endif()
endif()
