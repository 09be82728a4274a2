#pragma once

#include <stdexcept>

namespace heddle::detail {

/// Something that the user gave us cannot be used. The message names it and the cause, and the
/// command exits with 2.
struct InputError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

}  // namespace heddle::detail
