// heddle's `new` and `delete`, in a program that may have its own.
#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>
#include <new>
#include <utility>

#include "exec/names.hpp"
#include "plain/real.hpp"
#include "plain/thread.hpp"

// The runtime's allocator for heddle's own objects.
extern "C" void* heddle_new(std::size_t size);
extern "C" void heddle_delete(void* block) noexcept;

namespace heddle::detail {
namespace {

/// Lies just before each marked block, and in the same page.
struct alignas(std::max_align_t) BlockHeader {
  void* start;
  std::size_t size;
  std::uintptr_t mark;
};

BlockHeader& header_of(const void* block) {
  return static_cast<BlockHeader*>(const_cast<void*>(block))[-1];
}

std::uintptr_t mark_for(const void* block) {
  return reinterpret_cast<std::uintptr_t>(block) ^ 0x9e37'79b9'7f4a'7c15;
}

bool has_room_for_header(const void* block) {
  constexpr std::uintptr_t page = 4096;
  return reinterpret_cast<std::uintptr_t>(block) % page >= sizeof(BlockHeader);
}

void* (*allocate_object)(std::size_t) = heddle_new;
void (*release_object)(void*) = heddle_delete;
void* (*programs_new)(std::size_t) = nullptr;
void (*programs_delete)(void*) = nullptr;

void* allocate_marked_object(std::size_t size) {
  void* block = marked_heap::allocate(size);
  if (block == nullptr) throw std::bad_alloc();
  return block;
}

void release_any_object(void* block) {
  if (block != nullptr) (marked_heap::owns(block) ? marked_heap::release : programs_delete)(block);
}

/// While it lives, the program's code takes no steps and makes no accesses.
class Unobserved {
 public:
  Unobserved() : before_(self_ != nullptr && std::exchange(self_->in_runtime, true)) {}
  Unobserved(const Unobserved&) = delete;
  Unobserved& operator=(const Unobserved&) = delete;
  ~Unobserved() {
    if (self_ != nullptr) self_->in_runtime = before_;
  }

 private:
  plain::Thread* self_ = plain::this_thread;
  bool before_;
};

/// Whether the program's `new` gives the C library's blocks as they are, as one that only counts
/// does.
bool programs_new_is_malloc() {
  static const bool answer = [] {
    // The C library hands out first the block that it last got back.
    void* freed = __libc_malloc(1);
    __libc_free(freed);
    void* block = programs_new(1);
    const bool same = block == freed;
    programs_delete(block);
    return same;
  }();
  return answer;
}

// In a check, heddle and the program delete each other's objects, so they need one allocator.
void* allocate_shared_object(std::size_t size) {
  const Unobserved unobserved;
  return programs_new_is_malloc() ? heddle_new(size) : programs_new(size);
}

void release_shared_object(void* block) {
  {
    const Unobserved unobserved;
    if (!programs_new_is_malloc()) return programs_delete(block);
  }
  heddle_delete(block);
}

template <class Function>
void look_up(Function*& function, const char* name) {
  function = reinterpret_cast<Function*>(plain::find_first(name).address);
}

}  // namespace

void* marked_heap::allocate(std::size_t size) noexcept {
  constexpr std::size_t extra = 2 * sizeof(BlockHeader);
  void* start = size < SIZE_MAX - extra ? __libc_malloc(size + extra) : nullptr;
  if (start == nullptr) return nullptr;
  BlockHeader* block = static_cast<BlockHeader*>(start) + 1;
  if (!has_room_for_header(block)) ++block;
  header_of(block) = {start, size, mark_for(block)};
  return block;
}

void* marked_heap::allocate_zeroed(std::size_t count, std::size_t each) noexcept {
  std::size_t size = 0;
  void* block = __builtin_mul_overflow(count, each, &size) ? nullptr : allocate(size);
  return block != nullptr ? std::memset(block, 0, size) : nullptr;
}

void* marked_heap::resize(void* block, std::size_t size) noexcept {
  void* moved = allocate(size);
  if (block == nullptr || moved == nullptr) return moved;
  std::memcpy(moved, block, std::min(size, header_of(block).size));
  release(block);
  return moved;
}

void marked_heap::release(void* block) noexcept {
  if (block == nullptr) return;
  header_of(block).mark = 0;
  __libc_free(header_of(block).start);
}

bool marked_heap::owns(const void* block) noexcept {
  return has_room_for_header(block) && header_of(block).mark == mark_for(block);
}

bool choose_heap(char** variables) {
  if (std::ranges::none_of(std::array{"malloc", "free", "_Znwm", "_ZdlPv"}, program_defines))
    return false;
  plain::has_own_malloc = program_defines("malloc");
  look_up(programs_new, "_Znwm");
  look_up(programs_delete, "_ZdlPv");
  const bool whole_program = is_whole_program != nullptr && is_whole_program(variables);
  allocate_object = whole_program ? allocate_marked_object : allocate_shared_object;
  release_object = whole_program ? release_any_object : release_shared_object;
  return whole_program;
}

}  // namespace heddle::detail

extern "C" {

void* __heddle_new(std::size_t size) { return heddle::detail::allocate_object(size); }

void* __heddle_new_or_null(std::size_t size) noexcept {
  try {
    return __heddle_new(size);
  } catch (const std::bad_alloc&) {
    return nullptr;
  }
}

void __heddle_delete(void* block) noexcept { heddle::detail::release_object(block); }

}  // extern "C"
