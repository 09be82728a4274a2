#pragma once

#include "plain/raw_system_call.hpp"

namespace heddle::detail::plain::os {

struct NumberedCall {
  long number;
  Registers arguments;
};

/// The most general call that does the same: `openat` for `open`, and so on. Any other stays as it
/// is.
NumberedCall at_form(long number, const Registers& arguments);

}  // namespace heddle::detail::plain::os
