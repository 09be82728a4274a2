#pragma once

#include "kernel/kernel.hpp"

namespace heddle::detail {

/// Ends the run if the exception that is being handled is how RapidCheck or Catch2 gives a verdict.
void interpret_exception(Kernel& kernel);

}  // namespace heddle::detail
