# The folders depend one way, in the order in which they are listed. tools/check-layers sees to it.
heddle_layer(sim SOURCES
  base/duration_text.cpp base/invariant.cpp
  fiber/fiber.cpp fiber/stack_pool.cpp
  kernel/cancellation.cpp kernel/choosing.cpp kernel/crash_guard.cpp kernel/diagnosis.cpp
  kernel/execution.cpp kernel/failure.cpp kernel/fault_id.cpp kernel/feature_log.cpp
  kernel/idle.cpp kernel/lock_log.cpp kernel/object_names.cpp
  kernel/journal_writer.cpp kernel/scheduler.cpp kernel/spawning.cpp kernel/task_table.cpp
  kernel/teardown.cpp kernel/timeline.cpp kernel/waiting.cpp kernel/watches.cpp
  sync/clock.cpp sync/event.cpp sync/feedback.cpp sync/mutex.cpp sync/queue.cpp sync/require.cpp
  sync/semaphore.cpp sync/show.cpp sync/task.cpp sync/task_group.cpp
  faults/clock_faults.cpp faults/cluster.cpp faults/fault.cpp faults/injector.cpp faults/link.cpp
  faults/mix.cpp faults/network.cpp faults/node.cpp faults/outages.cpp faults/partition.cpp
  faults/store.cpp
  memory/atomic.cpp memory/happens_before.cpp memory/own_atomics.cpp memory/stale_note.cpp
  memory/weak_memory.cpp
  strategies/guided.cpp strategies/hold_back.cpp strategies/path_follower.cpp strategies/pct.cpp
  strategies/plan.cpp strategies/pos.cpp strategies/profile.cpp strategies/random_choices.cpp
  strategies/replay.cpp strategies/start_up.cpp strategies/surw.cpp strategies/variation.cpp
  runner/channel.cpp runner/encoding.cpp runner/fork_runner.cpp runner/in_process_runner.cpp
  runner/output_capture.cpp runner/process_monitor.cpp runner/recovery_runner.cpp
  search/corpus.cpp search/determinism.cpp search/exhaustive.cpp search/patience.cpp
  search/portfolio.cpp search/reach_counts.cpp search/recipe.cpp search/reversible_races.cpp search/search.cpp
  shrink/cost.cpp shrink/fault_script.cpp shrink/fewer_faults.cpp shrink/nearest_pass.cpp
  shrink/neighbourhood.cpp shrink/shrinker.cpp shrink/simplest.cpp)
# One file, so that a step is inlined into the primitives.
file(GLOB primitives base/*.cpp fiber/*.cpp sync/*.cpp faults/*.cpp memory/atomic.cpp)
set_source_files_properties(${primitives} PROPERTIES UNITY_GROUP kernel)
# Position-independent code would otherwise keep the parts of a step from being inlined.
target_compile_options(heddle_sim PRIVATE -fno-semantic-interposition -fno-plt)
target_compile_features(heddle_sim PUBLIC cxx_std_20)
target_link_libraries(heddle_sim PUBLIC fmt::fmt Threads::Threads PRIVATE Boost::context)
target_link_libraries(heddle_sim_internals INTERFACE Boost::context)
if(PROJECT_IS_TOP_LEVEL)
  set(invariants $<$<CONFIG:Debug>:HEDDLE_CHECK_INVARIANTS>)
  target_compile_definitions(heddle_sim PRIVATE ${invariants})
  target_compile_definitions(heddle_sim_internals INTERFACE ${invariants})
endif()

include(CheckCXXSymbolExists)
check_cxx_symbol_exists(_dl_find_object dlfcn.h HEDDLE_HAS_GLIBC_2_35)
if(HEDDLE_HAS_GLIBC_2_35 AND CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  file(GLOB_RECURSE plain_sources CONFIGURE_DEPENDS memory/*.cpp plain/*.cpp)
  list(FILTER plain_sources EXCLUDE REGEX
       "(_test|/memory/(atomic|happens_before|own_atomics|stale_note|weak_memory))\\.cpp$")
  add_library(heddle_plain STATIC ${plain_sources})
  # One file, so that the hooks are inlined together with what they translate to.
  set_target_properties(heddle_plain PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  # clang-tidy looks for its settings beside that file.
  configure_file(plain/libc/.clang-tidy CMakeFiles/heddle_plain.dir/.clang-tidy COPYONLY)
  target_link_libraries(heddle_plain PRIVATE heddle_sim_internals)
  # Without builtins, so that the compiler does not turn calloc's body into a call to calloc.
  target_compile_options(heddle_plain PRIVATE -fPIE -U_FORTIFY_SOURCE -fno-semantic-interposition
                         -fno-builtin-malloc -fno-builtin-calloc -fno-builtin-free)
endif()

# Reports name the user's source lines, which takes debug information and whole call stacks.
add_library(heddle_flags INTERFACE)
target_compile_options(heddle_flags INTERFACE -g -fno-optimize-sibling-calls)
heddle_export(heddle_flags flags)

if(HEDDLE_TESTS)
  heddle_test(sim LINK heddle_sim_internals SOURCES
    fiber/stack_pool_test.cpp kernel/failure_test.cpp kernel/process_test.cpp kernel/time_test.cpp
    kernel/timeline_test.cpp
    sync/sync_test.cpp sync/task_test.cpp
    faults/cluster_test.cpp faults/fault_test.cpp runner/fork_runner_test.cpp
    search/exhaustive_test.cpp search/feedback_test.cpp search/strategy_test.cpp
    shrink/shrinker_test.cpp)
  if(TARGET heddle_plain)
    file(GLOB memory_tests CONFIGURE_DEPENDS memory/*_test.cpp)
    target_sources(sim_test PRIVATE ${memory_tests})
  endif()
endif()
