#pragma once

#include "kernel/execution.hpp"

namespace heddle::detail {

/// Ends the run if the exception that is being handled is how a test framework gives a verdict.
void translate_framework_exception(Execution& run);

}  // namespace heddle::detail
