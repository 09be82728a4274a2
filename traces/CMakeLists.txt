# The scripts share one scope, and main.js, which starts the page, must come last.
set(page_files page.html page.css
  dom.js run.js search.js address.js viewport.js marks.js axis.js lanes.js arrows.js calls.js
  plots.js overview.js timeline.js step_list.js failure.js details.js main.js)
list(TRANSFORM page_files PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/render/page/)
set(page_folder ${CMAKE_CURRENT_BINARY_DIR}/page)
add_custom_command(OUTPUT ${page_folder}/page.inc
  COMMAND ${CMAKE_COMMAND} "-DFILES=${page_files}" -DOUTPUT=${page_folder}/page.inc
          -P ${CMAKE_CURRENT_SOURCE_DIR}/render/embed_page.cmake
  DEPENDS ${page_files} render/embed_page.cmake
  COMMENT "Embedding the trace page" VERBATIM)

heddle_layer(traces ABOVE sim SOURCES
  format/column_reader.cpp format/column_writer.cpp format/compression.cpp
  format/encoding.cpp format/files.cpp format/json_bytes.cpp format/trace_reader.cpp
  format/trace_writer.cpp
  record/contrast.cpp record/debug_info.cpp record/frame_variables.cpp record/framework_output.cpp
  record/linked_files.cpp record/places.cpp record/record.cpp record/symbolizer.cpp
  record/type_layout.cpp record/variable_names.cpp
  render/failure_text.cpp render/table.cpp
  render/annotations.cpp render/html.cpp render/perfetto.cpp render/text.cpp render/words.cpp
  ${page_folder}/page.inc)
target_include_directories(heddle_traces PRIVATE ${page_folder})
target_compile_definitions(heddle_traces PRIVATE HEDDLE_VERSION="${PROJECT_VERSION}"
                                                 HEDDLE_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_link_libraries(heddle_traces PRIVATE heddle_dw Iconv::Iconv
                      $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)

if(HEDDLE_TESTS)
  heddle_test(traces LINK heddle_traces_internals SOURCES format/trace_test.cpp)
endif()
