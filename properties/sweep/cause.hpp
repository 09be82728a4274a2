// Telling whether two runs fail for the same reason.
#pragma once

#include <string>

#include "format/trace.hpp"

namespace heddle::detail {

/// `text` without hexadecimal numbers such as 0x7ffe, and without decimal ones of more than
/// `most_digits`.
std::string without_numbers(std::string_view text, std::size_t most_digits = 0);

/// Equal for runs that are all but sure to have one cause. It needs no replay.
std::string symptom_of(const Outcome& failure);

/// The property, and the places in the code or the scenario where it failed.
std::string cause_of(const Trace& failure);

}  // namespace heddle::detail
