heddle_layer(sim SOURCES
  kernel/choosing.cpp kernel/crash_guard.cpp kernel/diagnosis.cpp kernel/duration_text.cpp kernel/fiber.cpp
  kernel/journal.cpp kernel/lifecycle.cpp kernel/lifeline.cpp
  kernel/observation.cpp kernel/scheduling.cpp kernel/stack_pool.cpp kernel/teardown.cpp
  kernel/time.cpp kernel/waiting.cpp
  sync/atomic.cpp sync/clock.cpp sync/event.cpp sync/mutex.cpp sync/queue.cpp sync/require.cpp
  sync/semaphore.cpp sync/task.cpp sync/task_group.cpp
  faults/fault.cpp faults/injector.cpp faults/link.cpp faults/node.cpp
  search/determinism.cpp search/dice.cpp search/exhaustive.cpp search/hold_back.cpp search/pct.cpp
  search/portfolio.cpp search/pos.cpp search/profile.cpp search/races.cpp search/replay.cpp
  search/search.cpp search/surw.cpp
  shrink/guided.cpp shrink/nearest_pass.cpp shrink/neighbourhood.cpp
  shrink/plan.cpp shrink/shrinker.cpp)
# One file, so that a step is inlined into the primitives.
file(GLOB primitives sync/*.cpp faults/*.cpp)
set_source_files_properties(${primitives} PROPERTIES UNITY_GROUP kernel)
# Position-independent code would otherwise keep the parts of a step from being inlined.
target_compile_options(heddle_sim PRIVATE -fno-semantic-interposition -fno-plt)
target_compile_features(heddle_sim PUBLIC cxx_std_20)
target_link_libraries(heddle_sim PUBLIC fmt::fmt Threads::Threads PRIVATE Boost::context)
target_link_libraries(heddle_sim_internals INTERFACE Boost::context)

include(CheckCXXSymbolExists)
check_cxx_symbol_exists(_dl_find_object dlfcn.h HEDDLE_HAS_GLIBC_2_35)
if(HEDDLE_HAS_GLIBC_2_35 AND CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  add_library(heddle_plain STATIC
    plain/host.cpp plain/modules.cpp plain/races.cpp plain/runtime.cpp plain/shared_heap.cpp
    plain/tls_blocks.cpp plain/watchdog.cpp
    plain/hooks/accesses.cpp plain/hooks/atomics.cpp
    plain/libc/counting.cpp plain/libc/futex.cpp plain/libc/memory.cpp plain/libc/mutexes.cpp
    plain/libc/once.cpp plain/libc/threads.cpp plain/libc/time.cpp plain/libc/uncontrolled.cpp)
  target_link_libraries(heddle_plain PRIVATE heddle_sim_internals)
  # Without builtins, so that the compiler does not turn calloc's body into a call to calloc.
  target_compile_options(heddle_plain PRIVATE -fPIE -U_FORTIFY_SOURCE
                         -fno-builtin-malloc -fno-builtin-calloc -fno-builtin-free)
endif()

# Reports name the user's source lines, which takes debug information and whole call stacks.
add_library(heddle_flags INTERFACE)
target_compile_options(heddle_flags INTERFACE -g -fno-optimize-sibling-calls)
heddle_export(heddle_flags flags)

if(HEDDLE_TESTS)
  heddle_test(sim LINK heddle_sim_internals SOURCES
    kernel/failure_test.cpp kernel/stack_pool_test.cpp kernel/time_test.cpp
    sync/sync_test.cpp sync/task_test.cpp
    faults/fault_test.cpp search/exhaustive_test.cpp search/strategy_test.cpp)
  if(TARGET heddle_plain)
    target_sources(sim_test PRIVATE plain/shadow_test.cpp)
  endif()
endif()
