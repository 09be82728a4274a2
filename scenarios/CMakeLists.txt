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

# What an instrumented executable links. It leaves the standard of the user's code as it is.
add_library(heddle_runtime INTERFACE)
target_link_libraries(heddle_runtime INTERFACE $<LINK_ONLY:heddle_heddle>)
heddle_export(heddle_runtime runtime)

# The frameworks and their versions are the user's choice, so heddle is built without them.
function(heddle_framework name library)
  add_library(heddle_${name} INTERFACE)
  target_link_libraries(heddle_${name} INTERFACE heddle_heddle $<TARGET_NAME_IF_EXISTS:${library}>)
  heddle_export(heddle_${name} ${name})
endfunction()
heddle_framework(catch2 Catch2::Catch2)
heddle_framework(gtest GTest::gtest)
heddle_framework(doctest doctest::doctest)

install(DIRECTORY cache explore meters pipeline queue threads workflow
        DESTINATION ${CMAKE_INSTALL_DATADIR}/heddle/scenarios)

if(HEDDLE_TESTS)
  heddle_test(scenarios LINK heddle_scenarios_internals SOURCES ${tests})
endif()
