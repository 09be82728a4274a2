// At exit GoogleTest frees its record of every test in the program, which for a large suite takes
// far longer than a small test. A run of one test leaves that out, where nothing can depend on it.
#include "kernel/execution.hpp"
#include "plain/real.hpp"
#include "plain/thread.hpp"

extern "C" {
int register_at_exit(void (*function)(void*), void* object, void* module) noexcept
    asm("__cxa_atexit");

[[gnu::weak]] void destroy_gtest_registry(void* registry) asm("_ZN7testing8UnitTestD1Ev");
// A member that every `testing::Environment` inherits. The registry destroys those too.
[[gnu::weak]] void member_of_gtest_environment() asm("_ZN7testing11Environment5SetupEv");
}

namespace heddle::detail {
namespace {

bool may_keep_gtest_registry() {
  const plain::Call call;
  return call && call->run.rules.framework == Framework::gtest &&
         call->run.tasks.unfinished_count() == 1 && &member_of_gtest_environment == nullptr;
}

void destroy_gtest_registry_if_needed(void* registry) {
  if (!may_keep_gtest_registry()) destroy_gtest_registry(registry);
}

}  // namespace
}  // namespace heddle::detail

int register_at_exit(void (*function)(void*), void* object, void* module) noexcept {
  if (function != nullptr && function == destroy_gtest_registry)
    function = heddle::detail::destroy_gtest_registry_if_needed;
  return HEDDLE_REAL_NAMED(register_at_exit, "__cxa_atexit")(function, object, module);
}
