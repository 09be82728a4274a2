#pragma once

#include <string>

namespace heddle::detail {

/// The JSON Schema (draft 7) of scenarios for the registered systems. It knows each word in its
/// usual spelling only, and leaves what depends on other lines to the compiler.
std::string scenario_schema();

}  // namespace heddle::detail
