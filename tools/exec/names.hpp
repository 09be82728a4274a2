// What keeps heddle and a program apart when both use one name. tools/cmake/seal.cmake does the
// part of that which belongs to the link, and these files the part that belongs to the process.
#pragma once

#include <cstddef>

namespace heddle::detail {

/// Whether the program, or one of its libraries, has its own `name` in the place of heddle's or a
/// system library's.
bool program_defines(const char* name);

/// Whether this is the thread that searches under `heddle exec`. Only whole programs link it.
[[gnu::weak]] bool is_exec_host();
/// Whether `heddle exec` will take over a process with this environment. The same holds.
[[gnu::weak]] bool is_whole_program(char** variables);

/// A heap for heddle in a program that has its own allocator. Its blocks can be told from others.
namespace marked_heap {
void* allocate(std::size_t size) noexcept;
void* allocate_zeroed(std::size_t count, std::size_t each) noexcept;
void* resize(void* block, std::size_t size) noexcept;
void release(void* block) noexcept;
bool owns(const void* block) noexcept;
}  // namespace marked_heap

/// Decides where heddle's `new` gets its memory. Returns whether that is the marked heap.
bool choose_heap(char** variables);

}  // namespace heddle::detail

extern "C" {
// heddle's own code has these for `new` and `delete`.
void* __heddle_new(std::size_t size);
void __heddle_delete(void* block) noexcept;
}
