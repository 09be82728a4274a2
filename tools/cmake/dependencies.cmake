# What heddle's libraries link. The installed package includes this file too.
find_package(Threads REQUIRED)
find_package(fmt REQUIRED)
find_package(Iconv REQUIRED)
if(NOT TARGET rapidcheck)
  find_package(rapidcheck REQUIRED)
endif()
find_package(Boost 1.74 CONFIG REQUIRED COMPONENTS context)

foreach(heddle_library IN ITEMS "dw;elfutils/libdwfl.h" "yaml;yaml.h")
  list(POP_FRONT heddle_library heddle_name)
  if(NOT TARGET heddle_${heddle_name})
    find_library(HEDDLE_${heddle_name}_LIBRARY ${heddle_name} REQUIRED)
    find_path(HEDDLE_${heddle_name}_INCLUDE_DIR ${heddle_library} REQUIRED)
    add_library(heddle_${heddle_name} UNKNOWN IMPORTED)
    set_target_properties(heddle_${heddle_name} PROPERTIES
      IMPORTED_LOCATION ${HEDDLE_${heddle_name}_LIBRARY}
      INTERFACE_INCLUDE_DIRECTORIES ${HEDDLE_${heddle_name}_INCLUDE_DIR})
  endif()
endforeach()
