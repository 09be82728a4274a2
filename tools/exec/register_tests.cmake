# CTest reads this for each target of heddle_discover_tests. So the tests are listed anew each time.
cmake_policy(VERSION 3.22)

# heddle_register_tests(HEDDLE PROGRAM FOLDER FLAGS ARGUMENTS). The last two are code for CMake.
function(heddle_register_tests heddle program folder flags arguments)
  set(command "[==[${heddle}]==] test ${flags}")
  set(tail "-- [==[${program}]==] ${arguments}")
  cmake_language(EVAL CODE "
    execute_process(COMMAND ${command} --list --format ctest ${tail} WORKING_DIRECTORY [==[${folder}]==]
                    OUTPUT_VARIABLE calls RESULT_VARIABLE status ERROR_QUIET)")
  if(NOT status EQUAL 0)
    # A test that fails, and says why.
    get_filename_component(name "${program}" NAME)
    cmake_language(EVAL CODE "add_test([==[${name}_NOT_LISTED]==] ${command} --list ${tail})")
    return()
  endif()
  function(heddle_add_test name)
    cmake_language(EVAL CODE "add_test(\"\${name}\" ${command} \"--filter=\${name}\" ${tail})")
    set_tests_properties("${name}" PROPERTIES WORKING_DIRECTORY "${folder}"
                         SKIP_REGULAR_EXPRESSION "(^|\n)skipped  ")
  endfunction()
  cmake_language(EVAL CODE "${calls}")
endfunction()
