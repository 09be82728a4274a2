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

# Makes heddle::check simulate the plain threads, locks, atomics and clocks of TARGET. Call it for the
# executable, and for each library of yours whose code should be covered.
function(heddle_instrument target)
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
    target_link_options(${target} PRIVATE ${support}/instrument.o -lstdc++
                        $<TARGET_LINKER_FILE:fmt::fmt>)
    set_property(TARGET ${target} APPEND PROPERTY LINK_DEPENDS ${support}/instrument.o)
    set_property(TARGET ${target} APPEND PROPERTY LINK_LIBRARIES heddle::heddle ${CMAKE_DL_LIBS})
    if(TARGET heddle_sealed)
      add_dependencies(${target} heddle_sealed)
    endif()
  endif()
endfunction()
