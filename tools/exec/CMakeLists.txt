add_library(heddle_exec STATIC driver.cpp framework_runner.cpp gtest_registry.cpp host.cpp
            process_changes.cpp
            restoring_runner.cpp run_server.cpp saved_files.cpp snapshot.cpp)
set_target_properties(heddle_exec PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
configure_file(.clang-tidy CMakeFiles/heddle_exec.dir/.clang-tidy COPYONLY)
set_source_files_properties(host.cpp snapshot.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
# Its loops must not become calls of the C library.
set_source_files_properties(snapshot.cpp PROPERTIES COMPILE_OPTIONS "-O2;-fno-builtin")
target_include_directories(heddle_exec PRIVATE ..)
target_link_libraries(heddle_exec PRIVATE heddle_properties_internals)

add_library(heddle_names STATIC heap.cpp imports.cpp rebinding.cpp)
target_include_directories(heddle_names PRIVATE ..)
target_link_libraries(heddle_names PRIVATE heddle_sim_internals)
# dlsym's hook needs its tail call in every kind of build.
target_compile_options(heddle_names PRIVATE -O2 -foptimize-sibling-calls)
# It runs before heddle can call the C library, and unoptimised code would call memset.
set_source_files_properties(${PROJECT_SOURCE_DIR}/sim/plain/loaded_module.cpp
                            TARGET_DIRECTORY heddle_plain PROPERTIES COMPILE_OPTIONS "-O2;-fno-builtin")

# A sanitizer replaces the same functions as the runtime, so the two cannot be in one program.
if(CMAKE_CXX_FLAGS MATCHES "-fsanitize=")
  return()
endif()

set(support ${PROJECT_BINARY_DIR}/lib/heddle)
set(bin ${PROJECT_BINARY_DIR}/bin)
set_property(GLOBAL PROPERTY HEDDLE_SUPPORT_DIR ${support})
set_property(GLOBAL PROPERTY HEDDLE_COMMAND $<TARGET_FILE:heddle>)

function(heddle_seal name)
  cmake_parse_arguments(PARSE_ARGV 1 seal "" "" "WHOLE;NEEDED")
  foreach(part IN ITEMS WHOLE NEEDED)
    list(TRANSFORM seal_${part} REPLACE ".+" "$<TARGET_FILE:\\0>" OUTPUT_VARIABLE ${part})
  endforeach()
  # heddle_instrumented takes the place of that one file.
  set(properties "$<FILTER:$<TARGET_OBJECTS:heddle_properties>,EXCLUDE,real_threads>")
  list(TRANSFORM WHOLE REPLACE ".*heddle_properties.*" "${properties}")
  set(scripts ${PROJECT_SOURCE_DIR}/tools/cmake)
  add_custom_command(OUTPUT ${support}/${name}.o VERBATIM
    COMMAND ${CMAKE_COMMAND} -DLINKER=${HEDDLE_LD} -DNM=${HEDDLE_NM} -DOBJCOPY=${HEDDLE_OBJCOPY}
            -DAS=${HEDDLE_AS} -DAR=${HEDDLE_AR} -DRUNTIME=$<TARGET_FILE:heddle_plain>
            "-DWHOLE=${WHOLE}" "-DNEEDED=${NEEDED}" -DLIBC=${libc} "-DSHARED=${shared}"
            -DOUTPUT=${support}/${name} -P ${scripts}/seal.cmake
    DEPENDS heddle_plain ${seal_WHOLE} ${seal_NEEDED} ${scripts}/seal.cmake ${scripts}/names.cmake)
endfunction()

find_program(HEDDLE_LD NAMES ld.bfd ld REQUIRED)
find_program(HEDDLE_NM nm REQUIRED)
find_program(HEDDLE_OBJCOPY objcopy REQUIRED)
find_program(HEDDLE_AS as REQUIRED)
find_program(HEDDLE_AR ar REQUIRED)
foreach(library IN ITEMS libc libm)
  execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-file-name=${library}.so.6
                  OUTPUT_VARIABLE ${library} OUTPUT_STRIP_TRAILING_WHITESPACE)
endforeach()
set(libraries $<TARGET_LINKER_FILE:fmt::fmt> $<TARGET_LINKER_FILE:Boost::context> ${HEDDLE_dw_LIBRARY})
set(for_scenarios ${HEDDLE_yaml_LIBRARY} ${HEDDLE_pcre2-8_LIBRARY})
set(shared "$<FILTER:${libraries};${for_scenarios};${libm},INCLUDE,\\.so>")

heddle_seal(exec WHOLE heddle_exec heddle_names heddle_instrumented
            NEEDED heddle_properties heddle_traces heddle_sim)
heddle_seal(instrument WHOLE heddle_names heddle_instrumented heddle_scenarios heddle_properties
                             heddle_traces heddle_sim)
# For a test suite, which is a whole program that may also have checks.
add_library(heddle_with_checks STATIC with_checks.cpp)
heddle_seal(suite WHOLE heddle_exec heddle_with_checks heddle_names heddle_instrumented
                        heddle_scenarios heddle_properties heddle_traces heddle_sim)
add_custom_target(heddle_sealed ALL DEPENDS ${support}/exec.o ${support}/instrument.o ${support}/suite.o)

get_property(compile_flags GLOBAL PROPERTY HEDDLE_COMPILE_FLAGS)
get_property(gcc_flags GLOBAL PROPERTY HEDDLE_GCC_FLAGS)
set(flags "")
foreach(list IN ITEMS compile_flags gcc_flags libraries)
  list(JOIN ${list} "' '" words)
  string(APPEND flags "${list}=('${words}')\n")
endforeach()
file(GENERATE OUTPUT ${support}/flags CONTENT "${flags}")
foreach(file IN ITEMS instrument.specs arguments.bash linking.bash launch register_tests.cmake)
  configure_file(${file} ${support}/${file} COPYONLY)
endforeach()
configure_file(${PROJECT_SOURCE_DIR}/sim/plain/compiler/prelude.h ${support}/prelude.h COPYONLY)
configure_file(heddle-cc ${bin}/heddle-cc COPYONLY)
configure_file(heddle-cc ${bin}/heddle-c++ COPYONLY)

install(DIRECTORY ${support} DESTINATION lib USE_SOURCE_PERMISSIONS)
install(PROGRAMS ${bin}/heddle-cc ${bin}/heddle-c++ TYPE BIN)
