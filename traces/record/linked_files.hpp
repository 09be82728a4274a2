// The source files that went into this executable, as its symbol table tells.
#pragma once

#include <set>
#include <string>

namespace heddle::detail {

/// The names of the C and C++ files that were compiled without instrumentation, as those of a
/// static library may be. Empty if no file was compiled with it, or the symbols have been stripped.
/// heddle's own files are left out, and so are those of the C and C++ runtimes.
std::set<std::string> uninstrumented_linked_files();

}  // namespace heddle::detail
