#pragma once

#include <span>

#include "format/trace.hpp"

namespace heddle::detail {

/// Where a passing run parts from a failing one, and how it goes on.
PassingRun contrast(const Trace& failing, Trace passing);

}  // namespace heddle::detail
