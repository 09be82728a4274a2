#pragma once

#include <string>

namespace heddle::detail {

/// For the end of a race's message: which libraries of the program are not instrumented, and so may
/// have ordered the two accesses. Empty if there are none.
std::string describe_unseen_order();

}  // namespace heddle::detail
