// malloc and its family.
#include <malloc.h>
#include <sys/mman.h>

#include <bit>
#include <cerrno>
#include <cstring>

#include "kernel/no_verdict.hpp"
#include "plain/real.hpp"
#include "plain/runtime.hpp"

using namespace heddle::detail;
using namespace heddle::detail::plain;

namespace {

constexpr std::size_t usual_alignment = alignof(std::max_align_t);

void* allocate(std::size_t size, std::size_t alignment) {
  if (const Call call; call) {
    if (void* block = call->runtime.arena().allocate(size, alignment)) return block;
  }
  return alignment == usual_alignment ? __libc_malloc(size) : __libc_memalign(alignment, size);
}

void deallocate(void* block, std::uintptr_t caller) {
  if (block == nullptr) return;
  Arena* arena = Region::arena_of(block);
  if (const Call call; call)
    call->memory.races.on_free(*call, block, malloc_usable_size(block), caller);
  if (arena == nullptr) return __libc_free(block);
  // Between runs, and on other OS threads, the block simply stays.
  if (this_thread != nullptr && arena == &this_thread->runtime.arena()) arena->free(block);
}

}  // namespace

extern "C" {

void* malloc(std::size_t size) noexcept { return allocate(size, usual_alignment); }

void free(void* block) noexcept { deallocate(block, HEDDLE_CALLER); }

std::size_t malloc_usable_size(void* block) noexcept {
  const Arena* arena = Region::arena_of(block);
  return arena != nullptr ? arena->size_of(block) : HEDDLE_REAL(malloc_usable_size)(block);
}

void* calloc(std::size_t count, std::size_t each) noexcept {
  std::size_t size = 0;
  if (this_thread == nullptr || __builtin_mul_overflow(count, each, &size))
    return __libc_calloc(count, each);
  void* block = allocate(size, usual_alignment);
  return block != nullptr ? std::memset(block, 0, size) : nullptr;
}

void* realloc(void* block, std::size_t size) noexcept {
  if (this_thread == nullptr && Region::arena_of(block) == nullptr)
    return __libc_realloc(block, size);
  void* moved = size != 0 || block == nullptr ? allocate(size, usual_alignment) : nullptr;
  if (block == nullptr || (moved == nullptr && size != 0)) return moved;
  if (moved != nullptr) std::memcpy(moved, block, std::min(size, malloc_usable_size(block)));
  deallocate(block, HEDDLE_CALLER);
  return moved;
}

void* memalign(std::size_t alignment, std::size_t size) noexcept {
  return allocate(size, std::max(alignment, usual_alignment));
}

void* aligned_alloc(std::size_t alignment, std::size_t size) noexcept {
  return memalign(alignment, size);
}

int posix_memalign(void** block, std::size_t alignment, std::size_t size) noexcept {
  if (!std::has_single_bit(alignment) || alignment < sizeof(void*)) return EINVAL;
  *block = memalign(alignment, size);
  return *block != nullptr ? 0 : ENOMEM;
}

int munmap(void* address, std::size_t size) noexcept {
  const auto begin = reinterpret_cast<std::uintptr_t>(address);
  if (const Call call; call) call->memory.races.forget(begin, begin + size);
  return HEDDLE_REAL(munmap)(address, size);
}

// The build points heddle's own `new` and `delete` here, so that they stay out of the arena.
void* heddle_new(std::size_t size) {
  void* block = __libc_malloc(size);
  if (block != nullptr) return block;
  stop_for_lack_of_memory();
  throw std::bad_alloc();
}

void heddle_delete(void* block) noexcept { deallocate(block, 0); }
void heddle_delete_sized(void* block, std::size_t /*size*/) noexcept { deallocate(block, 0); }

}  // extern "C"
