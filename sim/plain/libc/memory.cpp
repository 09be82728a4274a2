// malloc and its family.
#include <malloc.h>

#include <bit>
#include <cerrno>
#include <cstring>

#include "plain/libc/heap_hooks.hpp"
#include "plain/libc/strings.hpp"
#include "plain/real.hpp"
#include "plain/runtime.hpp"

using namespace heddle::detail;
using namespace heddle::detail::plain;

namespace {

constexpr std::size_t usual_alignment = alignof(std::max_align_t);

/// Null outside a run, and for a block that the C library should be asked for.
void* allocate_in_arena(std::size_t size, std::size_t alignment, bool zeroed) {
  const Call call;
  if (!call) return nullptr;
  Arena& arena = call->runtime.arena();
  if (arena.turns_away(size)) return nullptr;
  void* block = arena.allocate(size, alignment, zeroed);
  if (block == nullptr && arena.could_hold(size, alignment)) Region::run_out_of_memory();
  return block;
}

/// Whether the caller is the program: within a run, or in a process that makes none.
bool is_programs_turn() {
  return this_thread != nullptr ? !this_thread->in_runtime : !Region::any_exists();
}

void* allocate(std::size_t size, std::size_t alignment, bool zeroed = false) {
  void* block = allocate_in_arena(size, alignment, zeroed);
  if (block == nullptr) {
    block = zeroed                         ? __libc_calloc(1, size)
            : alignment == usual_alignment ? __libc_malloc(size)
                                           : __libc_memalign(alignment, size);
  }
  if (block == nullptr && alignment == usual_alignment && this_thread != nullptr &&
      this_thread->in_runtime)
    return Region::allocate_after_refusal(size);
  if (block == nullptr || !is_programs_turn()) return block;
  if (this_thread != nullptr && this_thread->keeps_calls) [[unlikely]] {
    if (const Call call; call) call->memory.races.on_allocate(*call, block, size);
  }
  call_malloc_hooks(block, size);
  return block;
}

/// `frame` is that of the replaced function, or null if heddle is freeing.
void deallocate(void* block, const void* frame) {
  if (block == nullptr || Region::is_in_reserve(block)) return;
  if (frame != nullptr && is_programs_turn()) call_free_hooks(block);
  Arena* arena = Region::arena_of(block);
  const Call call;
  if (call) {
    const std::size_t size = malloc_usable_size(block);
    call->memory.races.on_free(
        *call, block, size,
        frame != nullptr ? static_cast<const std::uintptr_t*>(frame) + 1 : nullptr);
    if (Arena& own = call->runtime.arena(); arena == nullptr && own.turns_away(size))
      block = own.keep_freed_outside(block, size);
  }
  if (arena == nullptr) return __libc_free(block);
  // Between runs, and on other OS threads, the block simply stays.
  if (this_thread != nullptr && arena == &this_thread->runtime.arena() && arena->is_block(block))
    arena->free(block);
}

}  // namespace

extern "C" {

void* malloc(std::size_t size) noexcept { return allocate(size, usual_alignment); }

[[gnu::noinline]] void free(void* block) noexcept { deallocate(block, __builtin_frame_address(0)); }

std::size_t malloc_usable_size(void* block) noexcept {
  const Arena* arena = Region::arena_of(block);
  return arena != nullptr ? arena->size_of(block) : HEDDLE_REAL(malloc_usable_size)(block);
}

void* calloc(std::size_t count, std::size_t each) noexcept {
  std::size_t size = 0;
  if (__builtin_mul_overflow(count, each, &size)) return __libc_calloc(count, each);
  return allocate(size, usual_alignment, true);
}

[[gnu::noinline]] void* realloc(void* block, std::size_t size) noexcept {
  if (this_thread == nullptr && Region::arena_of(block) == nullptr)
    return __libc_realloc(block, size);
  void* moved = size != 0 || block == nullptr ? allocate(size, usual_alignment) : nullptr;
  if (block == nullptr || (moved == nullptr && size != 0)) return moved;
  if (moved != nullptr) copy_unobserved(moved, block, std::min(size, malloc_usable_size(block)));
  deallocate(block, __builtin_frame_address(0));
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

// The build points heddle's own `new` and `delete` here, so that they stay out of the arena.
void* heddle_new(std::size_t size) {
  void* block = __libc_malloc(size);
  if (block == nullptr) block = Region::allocate_after_refusal(size);
  if (block == nullptr) throw std::bad_alloc();
  return block;
}

void heddle_delete(void* block) noexcept { deallocate(block, nullptr); }
void heddle_delete_sized(void* block, std::size_t /*size*/) noexcept { deallocate(block, nullptr); }

}  // extern "C"
