include(cmake/gdb_script.cmake)

add_library(heddle_main STATIC
  cli/authoring.cpp cli/ci_reports.cpp cli/completion.cpp cli/exec.cpp cli/flags.cpp cli/list.cpp
  cli/gdb.cpp
  cli/main.cpp cli/program.cpp cli/program_search.cpp cli/progress_bar.cpp cli/replay.cpp
  cli/results.cpp cli/run.cpp cli/search_pool.cpp cli/selection.cpp cli/show.cpp
  suite/frameworks.cpp suite/native_run.cpp suite/suite.cpp suite/suite_search.cpp
  suite/test_command.cpp
  sweep/coordinator.cpp sweep/dispatcher.cpp sweep/folder_lock.cpp sweep/merge_command.cpp
  sweep/program_cases.cpp sweep/progress.cpp sweep/shard.cpp sweep/sweep_command.cpp
  sweep/sweep_results.cpp sweep/sweep_state.cpp)
heddle_join_sources(heddle_main)
target_include_directories(heddle_main PRIVATE ${CMAKE_CURRENT_SOURCE_DIR} ${gdb_script_folder})
target_link_libraries(heddle_main INTERFACE heddle_heddle PRIVATE
  $<BUILD_INTERFACE:heddle_scenarios_internals> $<BUILD_INTERFACE:CLI11::CLI11>
  $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)
heddle_export(heddle_main main)

add_executable(heddle)
target_link_libraries(heddle PRIVATE heddle_model heddle_main)
install(TARGETS heddle)
install(FILES cli/heddle.bash DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions RENAME heddle)
install(PROGRAMS sweep/heddle-sweep.sbatch DESTINATION ${CMAKE_INSTALL_DATADIR}/heddle)

if(TARGET heddle_plain)
  add_subdirectory(exec)
endif()

if(NOT PROJECT_IS_TOP_LEVEL)
  return()
endif()
add_subdirectory(benchmarks EXCLUDE_FROM_ALL)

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
  add_subdirectory(e2e)
endif()
