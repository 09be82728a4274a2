# Nothing here is built unless it is asked for.
set(bin ${PROJECT_BINARY_DIR}/bin)
include_directories(..)

add_executable(heddle-bench
  compiling.cpp disk.cpp interpreter.cpp main.cpp meters.cpp network.cpp programs.cpp search.cpp
  speed.cpp steps.cpp sweep.cpp)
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
if(TARGET heddle_sealed)
  heddle_instrument(bench-plain)
  set(wrapper ${CMAKE_COMMAND} -E env HEDDLE_CXX=${CMAKE_CXX_COMPILER} ${bin}/heddle-c++)
  # bench_program(NAME SOURCE COMPILER argument...)
  function(bench_program name source)
    add_custom_command(OUTPUT ${bin}/${name}
      COMMAND ${ARGN} -std=c++20 -O2 ${CMAKE_CURRENT_SOURCE_DIR}/${source} ${libraries} -o ${bin}/${name}
      DEPENDS heddle_sealed ${PROJECT_BINARY_DIR}/lib/heddle/exec.o ${source})
    add_custom_target(${name}-built DEPENDS ${bin}/${name})
    add_dependencies(heddle-bench ${name}-built)
  endfunction()
  set(libraries "")
  bench_program(bench-small-exec small_program.cpp ${wrapper})
  bench_program(bench-computing-exec computing.cpp ${wrapper})
  bench_program(bench-computing-tsan computing.cpp ${CMAKE_CXX_COMPILER} -fsanitize=thread)
  set(libraries -lgtest -lgtest_main)
  bench_program(bench-suite many_tests.cpp ${CMAKE_CXX_COMPILER})
  bench_program(bench-suite-exec many_tests.cpp ${wrapper})
  add_custom_command(OUTPUT ${bin}/bench-echo ${bin}/bench-echo-exec
    COMMAND cc -O2 ${CMAKE_CURRENT_SOURCE_DIR}/echo.c -o ${bin}/bench-echo
    COMMAND ${bin}/heddle-cc -O2 ${CMAKE_CURRENT_SOURCE_DIR}/echo.c -o ${bin}/bench-echo-exec
    DEPENDS heddle_sealed ${PROJECT_BINARY_DIR}/lib/heddle/exec.o echo.c)
  add_custom_target(bench-echo-built DEPENDS ${bin}/bench-echo-exec)
  add_dependencies(heddle-bench bench-plain bench-echo-built)
  find_package(SQLite3 QUIET)
  if(SQLite3_FOUND)
    set(commits -O2 ${CMAKE_CURRENT_SOURCE_DIR}/commits.c ${SQLite3_LIBRARIES})
    add_custom_command(OUTPUT ${bin}/bench-commits ${bin}/bench-commits-exec
      COMMAND cc ${commits} -o ${bin}/bench-commits
      COMMAND ${bin}/heddle-cc ${commits} -o ${bin}/bench-commits-exec
      DEPENDS heddle_sealed ${PROJECT_BINARY_DIR}/lib/heddle/exec.o commits.c)
    add_custom_target(bench-commits-built DEPENDS ${bin}/bench-commits-exec)
    add_dependencies(heddle-bench bench-commits-built)
  endif()
endif()
