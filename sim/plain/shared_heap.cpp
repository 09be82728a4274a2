#include "plain/shared_heap.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cerrno>
#include <cstdint>
#include <new>
#include <system_error>

namespace heddle::detail::plain {
namespace {

constexpr std::size_t capacity = std::size_t{16} << 30;

/// Stands before each block. Sizes are powers of two, header included.
struct alignas(16) Header {
  std::size_t size_class;
  Header* next_free;
};

struct alignas(16) Heap {
  std::size_t top = sizeof(Heap);
  std::array<Header*, 64> free{};
};

Heap* heap = nullptr;
bool forked = false;

}  // namespace

void share_heap() {
  void* memory = mmap(nullptr, capacity, PROT_READ | PROT_WRITE,
                      MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (memory == MAP_FAILED)
    throw std::system_error(errno, std::generic_category(), "heddle cannot map shared memory");
  heap = new (memory) Heap;
}

void enter_forked_run() { forked = true; }

bool heap_is_shared() { return heap != nullptr; }

bool in_forked_run() { return forked; }

bool is_shared(const void* block) {
  return heap != nullptr &&
         reinterpret_cast<std::uintptr_t>(block) - reinterpret_cast<std::uintptr_t>(heap) <
             capacity;
}

void* allocate_shared(std::size_t size) {
  if (size > capacity) return nullptr;
  const auto size_class = static_cast<std::size_t>(std::bit_width(size + sizeof(Header) - 1));
  Header* header = heap->free[size_class];
  if (header != nullptr) {
    heap->free[size_class] = header->next_free;
    return header + 1;
  }
  if (heap->top + (std::size_t{1} << size_class) > capacity) return nullptr;
  header = new (reinterpret_cast<std::byte*>(heap) + heap->top) Header{size_class, nullptr};
  heap->top += std::size_t{1} << size_class;
  return header + 1;
}

void free_shared(void* block) {
  Header* header = static_cast<Header*>(block) - 1;
  header->next_free = heap->free[header->size_class];
  heap->free[header->size_class] = header;
}

std::size_t shared_size(const void* block) {
  return (std::size_t{1} << (static_cast<const Header*>(block) - 1)->size_class) - sizeof(Header);
}

}  // namespace heddle::detail::plain
