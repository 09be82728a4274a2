// Unloading a library. `dlopen` is not replaced, since where it looks depends on who calls it.
#include <dlfcn.h>

#include "plain/instrumentation.hpp"
#include "plain/real.hpp"
#include "plain/runtime.hpp"

using namespace heddle::detail::plain;

extern "C" int dlclose(void* library) noexcept {
  const auto real = [] {
    const Call call;
    if (call) note_libraries_before_unloading(call->runtime.runs_whole_program());
    return HEDDLE_REAL(dlclose);
  }();
  return real(library);
}
