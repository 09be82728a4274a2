// Mappings whose address the program leaves to the system.
#include <sys/mman.h>

#include <cstdarg>

#include "plain/real.hpp"
#include "plain/runtime.hpp"

using namespace heddle::detail;
using namespace heddle::detail::plain;

namespace {

/// Whatever was known of these addresses is about other memory.
void* as_fresh_mapping(Thread& self, void* mapping, std::size_t size) {
  const auto begin = reinterpret_cast<std::uintptr_t>(mapping);
  if (mapping != MAP_FAILED) self.memory.races.forget(begin, begin + size);
  return mapping;
}

}  // namespace

extern "C" {

void* mmap(void* address, std::size_t size, int protection, int flags, int file,
           off_t offset) noexcept {
  const Call call;
  if (!call) return HEDDLE_REAL(mmap)(address, size, protection, flags, file, offset);
  if (address == nullptr && (flags & (MAP_FIXED | MAP_32BIT)) == 0)
    address = call->runtime.address_space().for_mapping(size);
  return as_fresh_mapping(*call, HEDDLE_REAL(mmap)(address, size, protection, flags, file, offset),
                          size);
}

void* mmap64(void* address, std::size_t size, int protection, int flags, int file,
             off64_t offset) noexcept {
  return mmap(address, size, protection, flags, file, offset);
}

void* mremap(void* address, std::size_t old_size, std::size_t size, int flags, ...) noexcept {
  std::va_list list;
  va_start(list, flags);
  void* target = (flags & MREMAP_FIXED) != 0 ? va_arg(list, void*) : nullptr;
  va_end(list);
  const Call call;
  if (!call || flags != MREMAP_MAYMOVE || size <= old_size)
    return HEDDLE_REAL(mremap)(address, old_size, size, flags, target);
  // It always moves, to a place that is first reserved, since a fixed target replaces what is
  // there.
  target = mmap(call->runtime.address_space().for_mapping(size), size, PROT_NONE,
                MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (target == MAP_FAILED) return MAP_FAILED;
  void* moved = HEDDLE_REAL(mremap)(address, old_size, size, flags | MREMAP_FIXED, target);
  if (moved == MAP_FAILED) {
    munmap(target, size);
  } else {
    as_fresh_mapping(*call, address, old_size);
  }
  return as_fresh_mapping(*call, moved, size);
}

}  // extern "C"
