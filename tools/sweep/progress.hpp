#pragma once

#include "cli/progress_bar.hpp"
#include "sweep/sweep_state.hpp"

namespace heddle::detail {

/// Shows how far a sweep is. It may be called at any rate.
void show_progress(ProgressBar& bar, const SweepState& state);

}  // namespace heddle::detail
