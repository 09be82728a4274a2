add_executable(fragile programs/fragile.cpp)
target_link_libraries(fragile PRIVATE heddle_main)
add_executable(checks programs/checks.cpp)
target_link_libraries(checks PRIVATE heddle_test_main heddle::catch2)
set_target_properties(fragile checks PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

# The one that the system's packages install their modules for.
if(EXISTS /usr/bin/python3 AND NOT Python3_EXECUTABLE)
  set(Python3_EXECUTABLE /usr/bin/python3)
endif()
find_package(Python3 REQUIRED COMPONENTS Interpreter)

# heddle_e2e_suite(NAME [LONG])
#
# Registers test_NAME.py, or one class of it if NAME is module.Class. `tools/dev test` runs a LONG
# suite only when it is given --long. ctest starts the suites before the unit tests.
function(heddle_e2e_suite name)
  cmake_parse_arguments(PARSE_ARGV 1 suite LONG "" "")
  set(test "end to end: ${name}")
  add_test(NAME ${test} COMMAND Python3::Interpreter -B run_suite.py test_${name}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(${test} PROPERTIES COST 100 SKIP_RETURN_CODE 77 ENVIRONMENT
    "HEDDLE_BUILD=${PROJECT_BINARY_DIR};CXX=${CMAKE_CXX_COMPILER};CXXFLAGS=${CMAKE_CXX_FLAGS}")
  if(suite_LONG)
    set_tests_properties(${test} PROPERTIES LABELS long COST 200)
  endif()
endfunction()

# The longest first. Under sanitizers, those that would only repeat the other build are left out.
if(TARGET heddle_sealed)
  heddle_e2e_suite(package.Fetched LONG)
  heddle_e2e_suite(exec.RealBugs LONG)
  heddle_e2e_suite(exec.Libraries LONG)
  heddle_e2e_suite(package.Installed)
  heddle_e2e_suite(limits)
  heddle_e2e_suite(exec.Features)
  heddle_e2e_suite(exec.Destructive)
endif()
heddle_e2e_suite(defects)
heddle_e2e_suite(sweep)
if(TARGET heddle_sealed)
  heddle_e2e_suite(page)
  heddle_e2e_suite(cluster)
endif()
heddle_e2e_suite(authoring)
heddle_e2e_suite(commands)
heddle_e2e_suite(layers)
heddle_e2e_suite(tooling)
