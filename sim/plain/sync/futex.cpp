#include "plain/sync/futex.hpp"

#include <cerrno>

namespace heddle::detail::plain {

int futex_wait(Thread& self, const std::uint32_t* word, std::uint32_t expected, Nanos deadline) {
  AtomicCore& atomic = self.memory.races.location_at(word, "atomic").core;
  atomic.step(Op::watch);
  if (*word != expected) return EAGAIN;
  self.futex = word;
  const bool woken = atomic.sleep(deadline);
  self.futex = nullptr;
  return woken ? 0 : ETIMEDOUT;
}

std::uint32_t futex_wake(Thread& self, const std::uint32_t* word, std::uint32_t most) {
  return self.memory.races.location_at(word, "atomic").core.wake(most);
}

}  // namespace heddle::detail::plain
