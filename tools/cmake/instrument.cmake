# What instrumented code is compiled with. heddle-cc gets the same flags.
set_property(GLOBAL PROPERTY HEDDLE_COMPILE_FLAGS
  -g -fno-optimize-sibling-calls -fno-lto -U_FORTIFY_SOURCE
  -fno-builtin-memcpy -fno-builtin-memmove -fno-builtin-memset
  -fno-builtin-mempcpy -fno-builtin-bzero -fno-builtin-bcopy -fno-builtin-strcpy -fno-builtin-stpcpy
  -fno-builtin-strncpy -fno-builtin-stpncpy -fno-builtin-strcat -fno-builtin-strncat
  -fno-builtin-sprintf -fno-builtin-snprintf)
# These are for GCC alone.
set_property(GLOBAL PROPERTY HEDDLE_GCC_FLAGS
  -Wno-tsan -fno-optimize-strlen --param=builtin-string-cmp-inline-length=0)

# Puts tools/exec/launch before any launcher that the target has.
function(heddle_add_launchers target)
  get_property(support GLOBAL PROPERTY HEDDLE_SUPPORT_DIR)
  foreach(language IN ITEMS C CXX)
    foreach(use IN ITEMS "COMPILER;compile" "LINKER;link")
      list(POP_FRONT use tool)
      get_property(others TARGET ${target} PROPERTY ${language}_${tool}_LAUNCHER)
      list(FIND others ${support}/launch position)
      if(position EQUAL -1)
        set_property(TARGET ${target} PROPERTY ${language}_${tool}_LAUNCHER
                     ${support}/launch ${use} ${others})
      endif()
    endforeach()
  endforeach()
endfunction()

function(heddle_add_instrumentation target)
  get_property(is_done TARGET ${target} PROPERTY HEDDLE_INSTRUMENTED)
  if(is_done)
    return()
  endif()
  set_property(TARGET ${target} PROPERTY HEDDLE_INSTRUMENTED ON)
  get_property(support GLOBAL PROPERTY HEDDLE_SUPPORT_DIR)
  get_property(compile_flags GLOBAL PROPERTY HEDDLE_COMPILE_FLAGS)
  get_property(gcc_flags GLOBAL PROPERTY HEDDLE_GCC_FLAGS)
  if(NOT support)
    message(FATAL_ERROR "heddle_instrument needs glibc 2.35 on x86-64, and a heddle built without sanitizers")
  endif()
  target_compile_options(${target} PRIVATE -fsanitize=thread ${compile_flags}
    "SHELL:-include '${support}/prelude.h'"
    "$<$<OR:$<COMPILE_LANG_AND_ID:C,GNU>,$<COMPILE_LANG_AND_ID:CXX,GNU>>:${gcc_flags}>")
  # Last of all, since the project may yet set launchers of its own.
  cmake_language(EVAL CODE "cmake_language(DEFER DIRECTORY [[${CMAKE_SOURCE_DIR}]]
                                           CALL heddle_add_launchers [[${target}]])")
  get_target_property(type ${target} TYPE)
  if(type STREQUAL "EXECUTABLE")
    if(NOT TARGET fmt::fmt)
      find_package(fmt REQUIRED)
    endif()
    # The libraries come early, or a template that they export would be taken from heddle's
    # archives, and bring with it a second copy of what the object already defines.
    set(runtime "${support}/$<IF:$<BOOL:$<TARGET_PROPERTY:${target},HEDDLE_SUITE>>,suite,instrument>.o")
    target_link_options(${target} PRIVATE ${runtime} -lstdc++ $<TARGET_LINKER_FILE:fmt::fmt>)
    set_property(TARGET ${target} APPEND PROPERTY LINK_DEPENDS ${runtime})
    set_property(TARGET ${target} APPEND PROPERTY LINK_LIBRARIES heddle::runtime ${CMAKE_DL_LIBS})
    if(TARGET heddle_sealed)
      add_dependencies(${target} heddle_sealed)
    endif()
  endif()
endfunction()

# Makes heddle::check simulate the plain threads, locks, atomics and clocks of TARGET. Call it for the
# executable, and for each library of yours whose code should be covered.
function(heddle_instrument target)
  heddle_add_instrumentation(${target})
  get_target_property(type ${target} TYPE)
  if(type STREQUAL "EXECUTABLE")
    set_property(TARGET ${target} APPEND PROPERTY LINK_LIBRARIES heddle::heddle)
  endif()
endfunction()

# heddle_discover_tests(TARGET [ARGS flag... [-- argument...]])
#
# Instruments a test executable, and registers each of its tests with CTest, to run under
# `heddle test` with those flags. The arguments go to the executable.
function(heddle_discover_tests target)
  heddle_add_instrumentation(${target})
  set_property(TARGET ${target} PROPERTY HEDDLE_SUITE ON)
  get_property(support GLOBAL PROPERTY HEDDLE_SUPPORT_DIR)
  get_property(heddle GLOBAL PROPERTY HEDDLE_COMMAND)
  if(TARGET heddle_sealed)
    add_dependencies(${target} heddle)
  endif()

  set(words "${ARGN}")
  list(FIND words ARGS position)
  if(position EQUAL 0)
    list(POP_FRONT words)
  endif()
  set(part flags)
  set(flags "")
  set(arguments "")
  foreach(word IN LISTS words)
    if(word STREQUAL "--" AND part STREQUAL "flags")
      set(part arguments)
    elseif(word MATCHES "^--(gtest_|gmock_|dt-)")
      string(APPEND arguments " [==[${word}]==]")
    else()
      string(APPEND ${part} " [==[${word}]==]")
    endif()
  endforeach()

  # A target may be registered more than once.
  string(MD5 mark "${ARGN}")
  set(stem ${CMAKE_CURRENT_BINARY_DIR}/${target}-heddle-${mark})
  file(GENERATE OUTPUT ${stem}-$<CONFIG>.cmake CONTENT
"include([==[${support}/register_tests.cmake]==])
heddle_register_tests([==[${heddle}]==] [==[$<TARGET_FILE:${target}>]==] [==[${CMAKE_CURRENT_BINARY_DIR}]==]
                      [===[${flags} ]===] [===[${arguments} ]===])
")
  get_property(has_configurations GLOBAL PROPERTY GENERATOR_IS_MULTI_CONFIG)
  set(configuration "${CMAKE_BUILD_TYPE}")
  if(has_configurations)
    set(configuration "\${CTEST_CONFIGURATION_TYPE}")
  endif()
  file(WRITE ${stem}.cmake "include(\"${stem}-${configuration}.cmake\")\n")
  set_property(DIRECTORY APPEND PROPERTY TEST_INCLUDE_FILES ${stem}.cmake)
endfunction()
