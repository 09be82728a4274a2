add_library(heddle_exec STATIC driver.cpp)
target_include_directories(heddle_exec PRIVATE ..)
target_link_libraries(heddle_exec PRIVATE heddle_properties_internals)

# A sanitizer replaces the same functions as the runtime, so the two cannot be in one program.
if(CMAKE_CXX_FLAGS MATCHES "-fsanitize=")
  return()
endif()

set(support ${PROJECT_BINARY_DIR}/lib/heddle)
set(bin ${PROJECT_BINARY_DIR}/bin)
set_property(GLOBAL PROPERTY HEDDLE_SUPPORT_DIR ${support})

function(heddle_seal name)
  cmake_parse_arguments(PARSE_ARGV 1 seal "" "" "WHOLE;NEEDED")
  foreach(part IN ITEMS WHOLE NEEDED)
    list(TRANSFORM seal_${part} REPLACE ".+" "$<TARGET_FILE:\\0>" OUTPUT_VARIABLE ${part})
  endforeach()
  # heddle_instrumented takes the place of that one file.
  set(properties "$<FILTER:$<TARGET_OBJECTS:heddle_properties>,EXCLUDE,real_threads>")
  list(TRANSFORM WHOLE REPLACE ".*heddle_properties.*" "${properties}")
  add_custom_command(OUTPUT ${support}/${name} VERBATIM
    COMMAND ${CMAKE_COMMAND} -DLINKER=${HEDDLE_LD} -DNM=${HEDDLE_NM} -DOBJCOPY=${HEDDLE_OBJCOPY}
            "-DWHOLE=${WHOLE}" "-DNEEDED=${NEEDED}" -DOUTPUT=${support}/${name}
            -P ${PROJECT_SOURCE_DIR}/tools/cmake/seal.cmake
    DEPENDS ${seal_WHOLE} ${seal_NEEDED} ${PROJECT_SOURCE_DIR}/tools/cmake/seal.cmake)
endfunction()

find_program(HEDDLE_LD NAMES ld.bfd ld REQUIRED)
find_program(HEDDLE_NM nm REQUIRED)
find_program(HEDDLE_OBJCOPY objcopy REQUIRED)
heddle_seal(exec.o WHOLE heddle_exec heddle_instrumented heddle_plain
            NEEDED heddle_properties heddle_traces heddle_sim)
heddle_seal(instrument.o WHOLE heddle_instrumented heddle_plain heddle_scenarios heddle_properties
                               heddle_traces heddle_sim)
add_custom_target(heddle_sealed ALL DEPENDS ${support}/exec.o ${support}/instrument.o)

get_property(compile_flags GLOBAL PROPERTY HEDDLE_COMPILE_FLAGS)
get_property(link_flags GLOBAL PROPERTY HEDDLE_LINK_FLAGS)
# Bound at start, since each forked run would otherwise look every function up again.
list(APPEND link_flags -Wl,-z,now $<TARGET_LINKER_FILE:fmt::fmt> $<TARGET_LINKER_FILE:Boost::context>
     ${HEDDLE_dw_LIBRARY} -lstdc++ -lm -pthread)
list(JOIN compile_flags "' '" compile_flags)
list(JOIN link_flags "' '" link_flags)
file(GENERATE OUTPUT ${support}/flags
     CONTENT "compile_flags=('${compile_flags}')\nlink_flags=('${link_flags}')\n")
configure_file(instrument.specs ${support}/instrument.specs COPYONLY)
configure_file(${PROJECT_SOURCE_DIR}/sim/plain/compiler/prelude.h ${support}/prelude.h COPYONLY)
configure_file(heddle-cc ${bin}/heddle-cc COPYONLY)
configure_file(heddle-cc ${bin}/heddle-c++ COPYONLY)

install(DIRECTORY ${support} DESTINATION lib)
install(PROGRAMS ${bin}/heddle-cc ${bin}/heddle-c++ TYPE BIN)
