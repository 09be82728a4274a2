// Functions of the program's that hear of each allocation, as sanitizers offer.
#pragma once

#include <array>
#include <atomic>
#include <cstddef>

// The program may define these.
extern "C" [[gnu::weak]] void __sanitizer_malloc_hook(const volatile void* block, std::size_t size);
extern "C" [[gnu::weak]] void __sanitizer_free_hook(const volatile void* block);

namespace heddle::detail::plain {

using MallocHook = void (*)(const volatile void*, std::size_t);
using FreeHook = void (*)(const volatile void*);

struct HeapHooks {
  static constexpr std::size_t most = 5;

  std::array<MallocHook, most> on_malloc;
  std::array<FreeHook, most> on_free;
  std::atomic<std::size_t> count;
};
inline constinit HeapHooks heap_hooks{};

/// Gives the number of pairs that are then installed, or 0 if this one cannot be.
inline int install_heap_hooks(MallocHook on_malloc, FreeHook on_free) {
  const std::size_t index = heap_hooks.count;
  if (on_malloc == nullptr || on_free == nullptr || index == HeapHooks::most) return 0;
  heap_hooks.on_malloc[index] = on_malloc;
  heap_hooks.on_free[index] = on_free;
  return static_cast<int>(++heap_hooks.count);
}

inline void call_malloc_hooks(const void* block, std::size_t size) {
  if (__sanitizer_malloc_hook != nullptr) __sanitizer_malloc_hook(block, size);
  for (std::size_t index = 0; index < heap_hooks.count; ++index)
    heap_hooks.on_malloc[index](block, size);
}

inline void call_free_hooks(const void* block) {
  if (__sanitizer_free_hook != nullptr) __sanitizer_free_hook(block);
  for (std::size_t index = 0; index < heap_hooks.count; ++index) heap_hooks.on_free[index](block);
}

}  // namespace heddle::detail::plain
