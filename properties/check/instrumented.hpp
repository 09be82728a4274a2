#pragma once

namespace heddle::detail {

/// Sets up what all runs on this OS thread share. A process that forks its runs calls it first.
void prepare_for_plain_threads();

}  // namespace heddle::detail
