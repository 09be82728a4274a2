heddle_layer(traces ABOVE sim SOURCES
  format/encoding.cpp format/files.cpp format/trace_reader.cpp format/trace_writer.cpp
  record/contrast.cpp record/record.cpp record/symbolizer.cpp
  render/text.cpp render/words.cpp)
target_link_libraries(heddle_traces PRIVATE heddle_dw $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)
set_source_files_properties(format/trace_writer.cpp PROPERTIES
  COMPILE_DEFINITIONS HEDDLE_VERSION="${PROJECT_VERSION}")
set_source_files_properties(record/symbolizer.cpp PROPERTIES
  COMPILE_DEFINITIONS HEDDLE_SOURCE_DIR="${PROJECT_SOURCE_DIR}")

if(HEDDLE_TESTS)
  heddle_test(traces LINK heddle_traces_internals SOURCES format/trace_test.cpp)
endif()
