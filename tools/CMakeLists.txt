add_library(heddle_main STATIC
  cli/authoring.cpp cli/ci_reports.cpp cli/exec.cpp cli/flags.cpp cli/list.cpp cli/main.cpp cli/merge.cpp
  cli/program.cpp cli/replay.cpp cli/results.cpp
  cli/run.cpp cli/selection.cpp cli/show.cpp cli/sweep.cpp cli/sweep_results.cpp
  sweep/child.cpp sweep/dispatcher.cpp sweep/foreman.cpp sweep/ledger.cpp sweep/progress.cpp
  sweep/shard.cpp)
heddle_join_sources(heddle_main)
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
install(PROGRAMS sweep/heddle-sweep.sbatch DESTINATION ${CMAKE_INSTALL_DATADIR}/heddle)

if(TARGET heddle_plain)
  add_subdirectory(exec)
endif()

add_executable(heddle-bench EXCLUDE_FROM_ALL 
  benchmarks/interpreter.cpp benchmarks/main.cpp benchmarks/meters.cpp benchmarks/search.cpp
  benchmarks/speed.cpp benchmarks/sweep.cpp)
heddle_join_sources(heddle-bench)
target_include_directories(heddle-bench PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(heddle-bench PRIVATE heddle::heddle heddle_scenarios_internals)
target_compile_definitions(heddle-bench PRIVATE HEDDLE_BIN="${PROJECT_BINARY_DIR}/bin/"
                           HEDDLE_BENCHMARKS="${CMAKE_CURRENT_SOURCE_DIR}/benchmarks/")
add_dependencies(heddle-bench heddle)

add_executable(bench-plain EXCLUDE_FROM_ALL benchmarks/plain.cpp)
target_include_directories(bench-plain PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(bench-plain PRIVATE heddle::heddle)
add_executable(bench-small EXCLUDE_FROM_ALL benchmarks/small_program.cpp)
if(TARGET heddle_sealed)
  heddle_instrument(bench-plain)
  set(bin ${PROJECT_BINARY_DIR}/bin)
  add_custom_command(OUTPUT ${bin}/bench-small-exec
    COMMAND ${CMAKE_COMMAND} -E env HEDDLE_CXX=${CMAKE_CXX_COMPILER} ${bin}/heddle-c++ -std=c++20 -O2
            ${CMAKE_CURRENT_SOURCE_DIR}/benchmarks/small_program.cpp -o ${bin}/bench-small-exec
    DEPENDS heddle_sealed ${PROJECT_BINARY_DIR}/lib/heddle/exec.o benchmarks/small_program.cpp)
  add_custom_target(bench-small-exec-built DEPENDS ${bin}/bench-small-exec)
  add_dependencies(heddle-bench bench-plain bench-small bench-small-exec-built)
  target_compile_definitions(heddle-bench PRIVATE HEDDLE_PLAIN)
endif()

add_executable(heddle-fuzz EXCLUDE_FROM_ALL fuzz/readers.cpp)
target_link_libraries(heddle-fuzz PRIVATE heddle_model heddle_scenarios_internals)
if(HEDDLE_FUZZ)
  set_target_properties(heddle-fuzz PROPERTIES EXCLUDE_FROM_ALL OFF)
  target_link_options(heddle-fuzz PRIVATE -fsanitize=fuzzer)
  foreach(reader IN ITEMS heddle_scenarios heddle_traces)
    target_compile_options(${reader} PRIVATE -fsanitize=fuzzer-no-link)
  endforeach()
endif()

if(HEDDLE_TESTS)
  if(HEDDLE_FUZZ)
    add_test(NAME "fuzz: readers" COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/fuzz/run ${PROJECT_BINARY_DIR}
                                          -seed=1 -runs=5000)
  endif()
  # The one that the system's packages install their modules for.
  if(EXISTS /usr/bin/python3 AND NOT Python3_EXECUTABLE)
    set(Python3_EXECUTABLE /usr/bin/python3)
  endif()
  find_package(Python3 REQUIRED COMPONENTS Interpreter)
  add_executable(fragile e2e/programs/fragile.cpp)
  target_link_libraries(fragile PRIVATE heddle_main)
  add_executable(checks e2e/programs/checks.cpp)
  target_link_libraries(checks PRIVATE heddle_test_main heddle::catch2)
  set_target_properties(fragile checks PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

  set(suites authoring commands defects package sweep)
  if(TARGET heddle_sealed)
    list(APPEND suites cluster page exec.Features exec.Libraries exec.RealBugs)
  endif()
  foreach(name IN LISTS suites)
    add_test(NAME "end to end: ${name}" COMMAND Python3::Interpreter -B -m unittest test_${name}
             WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/e2e)
    set_tests_properties("end to end: ${name}" PROPERTIES ENVIRONMENT
      "HEDDLE_BUILD=${PROJECT_BINARY_DIR};CXX=${CMAKE_CXX_COMPILER};CXXFLAGS=${CMAKE_CXX_FLAGS}")
  endforeach()
endif()
