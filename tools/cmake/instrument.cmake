# What instrumented code is compiled and linked with. heddle-cc gets the same flags.
set_property(GLOBAL PROPERTY HEDDLE_COMPILE_FLAGS
  -g -fno-optimize-sibling-calls -fno-lto -U_FORTIFY_SOURCE
  -fno-builtin-memcpy -fno-builtin-memmove -fno-builtin-memset)
# A library that is loaded later finds its hooks in the executable.
set_property(GLOBAL PROPERTY HEDDLE_LINK_FLAGS
  -Wl,--export-dynamic-symbol=__tsan_* -Wl,--export-dynamic-symbol=__heddle_*)

# Makes heddle::check simulate the plain threads, locks, atomics and clocks of TARGET. Call it for the
# executable, and for each library of yours whose code should be covered.
function(heddle_instrument target)
  get_property(support GLOBAL PROPERTY HEDDLE_SUPPORT_DIR)
  get_property(compile_flags GLOBAL PROPERTY HEDDLE_COMPILE_FLAGS)
  get_property(link_flags GLOBAL PROPERTY HEDDLE_LINK_FLAGS)
  if(NOT support)
    message(FATAL_ERROR "heddle_instrument needs glibc 2.35 on x86-64, and a heddle built without sanitizers")
  endif()
  target_compile_options(${target} PRIVATE -fsanitize=thread ${compile_flags}
    "SHELL:-include '${support}/prelude.h'" $<$<CXX_COMPILER_ID:GNU>:-Wno-tsan>)
  get_target_property(type ${target} TYPE)
  if(type STREQUAL "EXECUTABLE")
    if(NOT TARGET fmt::fmt)
      find_package(fmt REQUIRED)
    endif()
    # The libraries come early, or a template that they export would be taken from heddle's
    # archives, and bring with it a second copy of what the object already defines.
    target_link_options(${target} PRIVATE ${link_flags} ${support}/instrument.o -lstdc++
                        $<TARGET_LINKER_FILE:fmt::fmt>)
    set_property(TARGET ${target} APPEND PROPERTY LINK_DEPENDS ${support}/instrument.o)
    set_property(TARGET ${target} APPEND PROPERTY LINK_LIBRARIES heddle::heddle ${CMAKE_DL_LIBS})
    if(TARGET heddle_sealed)
      add_dependencies(${target} heddle_sealed)
    endif()
  endif()
endfunction()
