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

# The longest first. Under sanitizers, those that would only repeat the other build are left out.
if(TARGET heddle_sealed)
  set(suites exec.RealBugs package.Fetched package.Installed exec.Features exec.Libraries cluster page)
endif()
foreach(name IN LISTS suites ITEMS defects sweep authoring commands)
  add_test(NAME "end to end: ${name}" COMMAND Python3::Interpreter -B -m unittest test_${name}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties("end to end: ${name}" PROPERTIES COST 100 ENVIRONMENT
    "HEDDLE_BUILD=${PROJECT_BINARY_DIR};CXX=${CMAKE_CXX_COMPILER};CXXFLAGS=${CMAKE_CXX_FLAGS}")
endforeach()
