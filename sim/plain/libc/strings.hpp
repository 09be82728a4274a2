#pragma once

#include <cstddef>

namespace heddle::detail::plain {

/// The C library's own `memmove` and `memset`, for accesses that have been recorded already.
void* copy_unobserved(void* to, const void* from, std::size_t size);
void* fill_unobserved(void* to, int byte, std::size_t size);

}  // namespace heddle::detail::plain
