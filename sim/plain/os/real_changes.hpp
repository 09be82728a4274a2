#pragma once

#include "plain/os/at_form.hpp"

namespace heddle::detail::plain::os {

/// For a call that Linux has carried out. If it has changed a file, that is noted in the outcome,
/// to explain why a later run may go another way.
void note_change_of_real_file(const NumberedCall& call, long result);

}  // namespace heddle::detail::plain::os
