#include "plain/thread_locals.hpp"

#include <array>
#include <atomic>
#include <climits>

#include "memory/modules.hpp"

namespace heddle::detail::plain {
namespace {

std::array<std::atomic<Destructor>, PTHREAD_KEYS_MAX> key_destructors;  ///< Null for a free key.
std::atomic<pthread_key_t> key_limit{0};

void call_destructor(Thread& self, Destructor destroy, void* value) {
  if (!is_instrumented(reinterpret_cast<std::uintptr_t>(destroy)))
    self.release(self.memory.order.published_at_exit);
  destroy(value);
}

}  // namespace

void add_key(pthread_key_t key, Destructor destructor) {
  key_destructors[key] = destructor != nullptr ? destructor : +[](void*) {};
  for (pthread_key_t limit = key_limit;
       limit <= key && !key_limit.compare_exchange_weak(limit, key + 1);) {
  }
}

void remove_key(pthread_key_t key) {
  if (key < key_destructors.size()) key_destructors[key] = nullptr;
}

void clear_keys() {
  for (pthread_key_t key = 0; key < key_limit; ++key) {
    if (key_destructors[key] != nullptr) pthread_setspecific(key, nullptr);
  }
}

void destroy_thread_locals(Thread& self) {
  while (!self.destructors.empty()) {
    const auto [destroy, object] = self.destructors.back();
    self.destructors.pop_back();
    call_destructor(self, destroy, object);
  }
}

void destroy_key_values(Thread& self) {
  for (int round = 0; round < PTHREAD_DESTRUCTOR_ITERATIONS; ++round) {
    for (pthread_key_t key = 0; key < key_limit; ++key) {
      const Destructor destroy = key_destructors[key];
      void* value = destroy != nullptr ? pthread_getspecific(key) : nullptr;
      if (value == nullptr) continue;
      pthread_setspecific(key, nullptr);
      call_destructor(self, destroy, value);
    }
  }
}

}  // namespace heddle::detail::plain
