# An object library, because a linker would drop registrations that nothing refers to.
add_library(heddle_model OBJECT
  queue/bounded_queue.cpp queue/checked_queue.cpp queue/system.cpp
  meters/audit.cpp meters/journal.cpp meters/plant.cpp meters/silence_watch.cpp
  meters/stream.cpp meters/system.cpp
  workflow/run.cpp workflow/script.cpp workflow/step_checker.cpp workflow/system.cpp
  threads/patterns.cpp threads/system.cpp
  cache/audit.cpp cache/store.cpp cache/system.cpp
  pipeline/pipeline.cpp pipeline/system.cpp)
heddle_join_sources(heddle_model)
target_include_directories(heddle_model PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(heddle_model PUBLIC heddle::heddle)

if(HEDDLE_TESTS)
  heddle_test(model LINK heddle_model heddle::catch2 SOURCES
    cache/cache_test.cpp meters/meters_test.cpp queue/queue_test.cpp threads/threads_test.cpp
    workflow/workflow_test.cpp)
endif()
