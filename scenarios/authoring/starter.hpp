#pragma once

#include <heddle/detail/binding.hpp>
#include <string>

namespace heddle::detail {

/// A first scenario for `system`, which runs as it is and shows the rest in comments.
std::string starter_scenario(const SystemSpec& system);
/// One in which `explore` picks the calls. Throws `InputError` if there is nothing to call.
std::string exploring_starter(const SystemSpec& system);

}  // namespace heddle::detail
