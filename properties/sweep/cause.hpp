// Telling whether two runs fail for the same reason.
#pragma once

#include <string>

#include "format/trace.hpp"

namespace heddle::detail {

/// Equal for runs that are all but sure to have one cause. It needs no replay.
std::string symptom_of(const Outcome& failure);

/// The property, and the places in the code or the scenario where it failed.
std::string cause_of(const Trace& failure);

}  // namespace heddle::detail
