// The functions that give random bytes.
#include <sys/random.h>
#include <unistd.h>

#include <cstdlib>

#include "plain/entropy.hpp"
#include "plain/real.hpp"
#include "plain/runtime.hpp"

using namespace heddle::detail;
using namespace heddle::detail::plain;

namespace {

std::uint32_t random_word(Thread& self) {
  std::uint32_t word = 0;
  fill_with_entropy(self, &word, sizeof word);
  return word;
}

std::uint32_t read_random_device(Thread& self) {
  // Catch2 3 first draws a seed for itself. As a choice, it would leave no test without one.
  const bool is_first = !std::exchange(self.runtime.process().has_read_random_device, true);
  return is_first && self.run.rules.framework == Framework::catch2_v3 ? 1 : random_word(self);
}

}  // namespace

extern "C" {

ssize_t getrandom(void* buffer, std::size_t size, unsigned flags) {
  const Call call;
  if (!call) return HEDDLE_REAL(getrandom)(buffer, size, flags);
  fill_with_entropy(*call, buffer, size);
  return static_cast<ssize_t>(size);
}

int getentropy(void* buffer, std::size_t size) {
  constexpr std::size_t most = 256;
  if (size > most) return through_errno(EIO);
  return getrandom(buffer, size, 0) >= 0 ? 0 : -1;
}

#if __GLIBC_PREREQ(2, 36)
std::uint32_t arc4random() noexcept {
  const Call call;
  return call ? random_word(*call) : HEDDLE_REAL(arc4random)();
}

void arc4random_buf(void* buffer, std::size_t size) noexcept {
  const Call call;
  call ? fill_with_entropy(*call, buffer, size) : HEDDLE_REAL(arc4random_buf)(buffer, size);
}

std::uint32_t arc4random_uniform(std::uint32_t bound) noexcept {
  const Call call;
  if (!call) return HEDDLE_REAL(arc4random_uniform)(bound);
  return bound > 1 ? static_cast<std::uint32_t>(entropy_of(*call).below(bound)) : 0;
}
#endif

#define HEDDLE_RANDOM_DEVICE(function, name)                                             \
  unsigned function(void* device) asm(name);                                             \
  unsigned function(void* device) {                                                      \
    const Call call;                                                                     \
    return call ? read_random_device(*call) : HEDDLE_REAL_NAMED(function, name)(device); \
  }

HEDDLE_RANDOM_DEVICE(read_libstdcxx_device, "_ZNSt13random_device9_M_getvalEv")
HEDDLE_RANDOM_DEVICE(read_libcxx_device, "_ZNSt3__113random_deviceclEv")

}  // extern "C"
