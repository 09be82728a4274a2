cmake_minimum_required(VERSION 3.22)
project(heddle VERSION 0.1.0 LANGUAGES C CXX
        DESCRIPTION "Deterministic simulation and property-based testing for C++")

if(PROJECT_IS_TOP_LEVEL)
  if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
  endif()
  option(BUILD_TESTING "Build heddle's own tests" ON)
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
  set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
  set(HEDDLE_TESTS ${BUILD_TESTING})
endif()
option(HEDDLE_WERROR "Treat compiler warnings as errors" OFF)
option(HEDDLE_FUZZ "Build the libFuzzer target; needs Clang and AddressSanitizer" OFF)

if(CMAKE_CXX_COMPILER_ID STREQUAL "Clang" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 16)
  message(FATAL_ERROR "heddle needs GCC 12 or Clang 16, or later. On Debian 12: CXX=clang++-16")
endif()

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)

include(GNUInstallDirs)
include(tools/cmake/dependencies.cmake)
include(tools/cmake/targets.cmake)
include(tools/cmake/instrument.cmake)
find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)
if(HEDDLE_TESTS)
  enable_testing()
  include(tools/cmake/testing.cmake)
endif()

# Each folder sees only those above it.
add_subdirectory(sim)
add_subdirectory(traces)
add_subdirectory(properties)
add_subdirectory(scenarios)
add_subdirectory(model)
add_subdirectory(tools)

if(PROJECT_IS_TOP_LEVEL)
  include(tools/cmake/package.cmake)
else()
  # Only what the outer project links is built, and nothing is installed with it.
  set_property(DIRECTORY PROPERTY EXCLUDE_FROM_ALL ON)
  # In a debug build, the kernel would be ten times slower.
  target_compile_options(heddle_sim PRIVATE -O2)
endif()
