// The faults of a machine's clocks. Each strikes only where it is named.
#pragma once

#include <string_view>

#include "kernel/execution.hpp"

namespace heddle::detail {

// `owner` names the machine in reports, and is empty for the only one.

/// Call it once for each clock, before it is used.
void offer_clock_drift(Execution& run, LocalClock& clock, std::string_view owner);

/// Call it when the wall clock is about to be read or waited on.
void offer_clock_jump(Execution& run, LocalClock& clock, std::string_view owner);

}  // namespace heddle::detail
