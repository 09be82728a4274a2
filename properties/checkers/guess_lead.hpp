#pragma once

#include <string_view>

namespace heddle::detail {

/// In the message of a failure of linearizability, it begins the guesses at what the system did.
inline constexpr std::string_view guess_lead = "\nan order would fit if ";

}  // namespace heddle::detail
