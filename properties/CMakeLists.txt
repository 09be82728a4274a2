heddle_layer(properties ABOVE traces SOURCES
  check/check.cpp check/investigate.cpp check/saved_traces.cpp check/settings.cpp
  checkers/bound.cpp checkers/deadline.cpp checkers/exactly_once.cpp checkers/fifo.cpp
  checkers/history.cpp checkers/join_after_acks.cpp)

if(HEDDLE_TESTS)
  heddle_test(properties LINK heddle_properties_internals SOURCES checkers/history_test.cpp)
endif()
