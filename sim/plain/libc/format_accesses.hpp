// Which memory the arguments of `printf` and `scanf` stand for. Arguments that are picked by
// number, as in "%2$s", are not followed.
#pragma once

#include <cstdarg>

#include "plain/library_call.hpp"

namespace heddle::detail::plain {

/// The format, the texts that it prints and the counts that it stores. `arguments` is not used up.
void note_print_arguments(LibraryCall call, const char* format, std::va_list arguments);

/// The format, and the first `assigned` variables. Call it after the scan, with a copy of the
/// arguments that was made before.
void note_scan_arguments(LibraryCall call, const char* format, std::va_list arguments,
                         int assigned);

}  // namespace heddle::detail::plain
