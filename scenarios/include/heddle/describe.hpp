// One line that lets a system take and give an enum or a plain struct. Write it after the type, in
// the type's namespace or the global one:
//
//     HEDDLE_ENUM(Colour, red, green, blue);
//     HEDDLE_STRUCT(Pixel, x, y, colour);
#pragma once

#include <array>
#include <heddle/detail/description.hpp>
#include <tuple>

/// In a scenario, the enum is one of these names.
#define HEDDLE_ENUM(Enum, ...) \
  HEDDLE_DETAIL_DESCRIBE(Enum, std::array, HEDDLE_DETAIL_ENUMERATOR, __VA_ARGS__)

/// In a scenario, the struct is a map with these members as its keys.
#define HEDDLE_STRUCT(Struct, ...) \
  HEDDLE_DETAIL_DESCRIBE(Struct, std::tuple, HEDDLE_DETAIL_MEMBER, __VA_ARGS__)
