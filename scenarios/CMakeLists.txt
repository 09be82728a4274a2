heddle_layer(scenarios ABOVE properties SOURCES
  values/coerce.cpp values/spelling.cpp values/suggest.cpp values/table_number.cpp
  values/value.cpp
  reader/csv.cpp reader/diagnostics.cpp reader/scenario_files.cpp reader/node.cpp reader/yaml.cpp
  language/compile_faults.cpp language/compile_scenario.cpp language/constant_reader.cpp
  language/expression_compiler.cpp language/fields.cpp language/name_checker.cpp
  language/pattern_compiler.cpp language/step_compiler.cpp
  language/cases.cpp language/names.cpp language/registry.cpp language/scenario_file.cpp
  authoring/schema.cpp authoring/starter.cpp
  interpreter/step_interpreter.cpp interpreter/evaluate.cpp interpreter/match.cpp
  interpreter/run_scenario.cpp interpreter/scenario_run.cpp)
target_link_libraries(heddle_scenarios PRIVATE heddle_yaml
                      $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)
set_source_files_properties(authoring/schema.cpp PROPERTIES COMPILE_OPTIONS -O0)

# What users link: every public header, and no other.
add_library(heddle_heddle INTERFACE)
target_link_libraries(heddle_heddle INTERFACE heddle_scenarios heddle_flags)
heddle_export(heddle_heddle heddle)

# Catch2 is the user's choice of 2 or 3, so the package looks for it when it is loaded.
add_library(heddle_catch2 INTERFACE)
target_link_libraries(heddle_catch2 INTERFACE heddle_heddle $<TARGET_NAME_IF_EXISTS:Catch2::Catch2>)
heddle_export(heddle_catch2 catch2)

install(DIRECTORY cache meters pipeline queue threads workflow
        DESTINATION ${CMAKE_INSTALL_DATADIR}/heddle/scenarios)

if(HEDDLE_TESTS)
  heddle_test(scenarios LINK heddle_scenarios_internals SOURCES
    values/spelling_test.cpp language/scenario_file_test.cpp interpreter/language_test.cpp)
endif()
