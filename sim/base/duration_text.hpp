#pragma once

#include <heddle/clock.hpp>
#include <string>

namespace heddle::detail {

/// "0s", "250ms", "1h30m", "1h0.5s".
std::string duration_text(Nanos span);

}  // namespace heddle::detail
