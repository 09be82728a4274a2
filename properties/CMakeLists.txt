heddle_layer(properties ABOVE traces SOURCES
  check/check.cpp check/draw.cpp check/investigate.cpp check/real_threads.cpp check/report_json.cpp
  check/report_text.cpp check/roll_call.cpp check/saved_traces.cpp check/search_watch.cpp
  check/settings.cpp check/suppressions.cpp check/warnings.cpp
  frameworks/assertions.cpp
  supervision/debugger.cpp supervision/reports.cpp supervision/supervised_process.cpp
  supervision/supervised_runner.cpp supervision/supervision.cpp supervision/supervisor_link.cpp
  sweep/cause.cpp sweep/job.cpp sweep/messages.cpp sweep/tally.cpp sweep/worker.cpp
  checkers/bound.cpp checkers/call_history.cpp checkers/call_orders.cpp
  checkers/cleanup.cpp checkers/deadline.cpp checkers/exactly_once.cpp
  checkers/fifo.cpp checkers/history.cpp checkers/join_after_acks.cpp checkers/linearizable.cpp
  checkers/temporal.cpp)
target_link_libraries(heddle_properties PUBLIC rapidcheck
                      PRIVATE $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)
# Nothing here is hot, and nlohmann/json is slow to optimise.
set_source_files_properties(check/report_json.cpp sweep/messages.cpp PROPERTIES COMPILE_OPTIONS -O0)
# Apart, since a plain program needs the rest of the folder but is not linked with RapidCheck.
set_source_files_properties(check/check.cpp check/draw.cpp frameworks/assertions.cpp
                            PROPERTIES UNITY_GROUP body)
set_source_files_properties(check/real_threads.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

if(TARGET heddle_plain)
  add_library(heddle_instrumented STATIC check/simulated_threads.cpp check/uninstrumented_parts.cpp)
  target_link_libraries(heddle_instrumented PRIVATE heddle_properties_internals)
endif()

if(HEDDLE_TESTS)
  heddle_test(properties LINK heddle_properties_internals SOURCES
    check/check_test.cpp check/story_test.cpp checkers/history_test.cpp checkers/model_test.cpp
    checkers/unknown_outcome_test.cpp)
endif()
