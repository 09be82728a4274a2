// Linked only into instrumented programs.
#include "check/thread_mode.hpp"
#include "plain/instrumentation.hpp"

namespace heddle::detail {

std::set<std::string> uninstrumented_parts(bool whole_program) {
  return plain::uninstrumented_modules(whole_program);
}

}  // namespace heddle::detail
