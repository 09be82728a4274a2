// `pthread_exit` and `pthread_cancel` in C++.
#include <cxxabi.h>
#include <pthread.h>

#include <cstdlib>
#include <mutex>

#include "cases.hpp"

namespace {

std::mutex mutex;

void forced_unwind() {
  together([] {
    try {
      const std::lock_guard lock(mutex);
      pthread_exit(nullptr);
#ifdef __GLIBCXX__
    } catch (const abi::__forced_unwind&) {
      throw;
    } catch (...) {
#else
    } catch (const std::exception&) {
#endif
    }
    std::abort();
  });
  const std::lock_guard lock(mutex);
}

void main_unwinds() {
  const std::lock_guard lock(mutex);
  std::thread([] { const std::lock_guard later(mutex); }).detach();
  pthread_exit(nullptr);
}

void cancel_runs_destructors() {
  std::thread thread([] {
    const std::lock_guard lock(mutex);
    std::this_thread::sleep_for(24h);
    std::abort();
  });
  pthread_cancel(thread.native_handle());
  thread.join();
  const std::lock_guard lock(mutex);
}

}  // namespace

Cases cases() {
  return {{"forced_unwind", forced_unwind},
          {"main_unwinds", main_unwinds},
          {"cancel_runs_destructors", cancel_runs_destructors}};
}
