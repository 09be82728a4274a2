// For programs that are not instrumented. The objects for instrumented ones leave this file out.
#include "check/thread_mode.hpp"

namespace heddle::detail {

std::unique_ptr<ThreadRuntime> make_thread_runtime(const RunMode& /*mode*/) { return nullptr; }

bool simulates_threads() { return false; }

}  // namespace heddle::detail
