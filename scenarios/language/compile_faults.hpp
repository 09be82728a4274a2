#pragma once

#include <vector>

#include "language/constant_reader.hpp"

namespace heddle::detail {

/// Compiles the value of a scenario's `faults` key. The result is in the system's order of faults.
std::vector<Fault> compile_faults(const Node& faults, const SystemSpec& system,
                                  ConstantReader& constants, Diagnostics& diagnostics);

}  // namespace heddle::detail
