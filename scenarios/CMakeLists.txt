file(GLOB sources RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS */*.cpp)
set(tests ${sources})
list(FILTER sources EXCLUDE REGEX "_test\\.cpp$")
list(FILTER tests INCLUDE REGEX "_test\\.cpp$")

heddle_layer(scenarios ABOVE properties SOURCES ${sources})
target_link_libraries(heddle_scenarios PRIVATE heddle_yaml heddle_pcre2-8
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

install(DIRECTORY cache explore meters pipeline queue threads workflow
        DESTINATION ${CMAKE_INSTALL_DATADIR}/heddle/scenarios)

if(HEDDLE_TESTS)
  heddle_test(scenarios LINK heddle_scenarios_internals SOURCES ${tests})
endif()
