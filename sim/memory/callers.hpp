// On whose behalf a function of the C or the C++ library has been called.
#pragma once

#include <cstdint>

namespace heddle::detail {

/// Reads what the C++ library exports. Call it before the first run.
void index_cxx_library();

/// `slot` is where a function's return address lies on the stack. If instrumented code has called
/// that function, itself or through the C++ library's strings and streams, this gives the return
/// address in that code. Otherwise it gives 0: the caller is heddle, a prebuilt library or some
/// other part of the C++ library, and any of those may synchronise unseen.
std::uintptr_t instrumented_caller(const std::uintptr_t* slot);

}  // namespace heddle::detail
