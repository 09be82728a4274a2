# -O3 takes longer to compile and runs no faster.
string(REPLACE -O3 -O2 CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")
add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion
                    $<$<BOOL:${HEDDLE_WERROR}>:-Werror>)
# GCC 12 warns falsely inside std::string and std::variant once it has inlined them.
add_compile_options("$<$<CXX_COMPILER_ID:GNU>:-Wno-restrict;-Wno-maybe-uninitialized>")

# Compiles the sources of each of a target's folders as one file. Reading the standard headers is most
# of the time of a build, and of clang-tidy. So names in anonymous namespaces must differ within a folder.
function(heddle_join_sources target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  get_target_property(sources ${target} SOURCES)
  foreach(source IN LISTS sources)
    if(source MATCHES "^([^/]+)/")
      set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${CMAKE_MATCH_1})
    endif()
  endforeach()
endfunction()

# heddle_layer(NAME [ABOVE layer] SOURCES ...)
#
# The library heddle_NAME, whose public headers are in include/, and heddle_NAME_internals, which
# also opens the rest of the folder to the layers below it and to its tests.
function(heddle_layer name)
  cmake_parse_arguments(PARSE_ARGV 1 layer "" ABOVE SOURCES)
  set(target heddle_${name})
  add_library(${target} STATIC ${layer_SOURCES})
  heddle_join_sources(${target})
  add_library(${target}_internals INTERFACE)
  target_include_directories(${target}_internals INTERFACE ${CMAKE_CURRENT_SOURCE_DIR})
  target_link_libraries(${target}_internals INTERFACE ${target})
  target_include_directories(${target} PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
  if(layer_ABOVE)
    target_link_libraries(${target} PUBLIC heddle_${layer_ABOVE}
                          PRIVATE $<BUILD_INTERFACE:heddle_${layer_ABOVE}_internals>)
    target_link_libraries(${target}_internals INTERFACE heddle_${layer_ABOVE}_internals)
  endif()
  if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/include)
    target_include_directories(${target} PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
    install(DIRECTORY include/ TYPE INCLUDE)
  endif()
  heddle_export(${target} ${name})
endfunction()

# Makes a target available as heddle::NAME, in this build and once installed.
function(heddle_export target name)
  add_library(heddle::${name} ALIAS ${target})
  set_target_properties(${target} PROPERTIES EXPORT_NAME ${name})
  install(TARGETS ${target} EXPORT heddle INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
endfunction()
