#include "plain/address_space.hpp"

#include <sys/mman.h>

#include <atomic>
#include <cstdint>

namespace heddle::detail::plain {
namespace {

// Between a position-independent program and its libraries. Each OS thread has one half for the
// pool's stacks, and another for mappings.
constexpr std::uintptr_t first_space = std::uintptr_t{0x60} << 40;
constexpr std::size_t half_space = std::size_t{1} << 39;
constexpr std::size_t space_count = 28;

std::byte* space_of_this_os_thread() {
  static constinit std::atomic<std::size_t> taken{0};
  thread_local const std::size_t index = taken++ % space_count;
  return reinterpret_cast<std::byte*>(first_space + index * 2 * half_space);
}

std::size_t round_up(std::size_t size, std::size_t unit) { return (size + unit - 1) / unit * unit; }

}  // namespace

AddressSpace::AddressSpace() : base_(space_of_this_os_thread()) {}

void* AddressSpace::for_mapping(std::size_t size) {
  if (size >= half_space / 2) return nullptr;
  // As Linux does, so that huge pages fit.
  constexpr std::size_t huge_page = std::size_t{2} << 20;
  const std::size_t unit = size >= huge_page ? huge_page : 4096;
  const std::size_t start = mapped_ + size + 2 * unit <= half_space ? round_up(mapped_, unit) : 0;
  mapped_ = start + round_up(size, unit);
  return base_ + half_space + start;
}

Stack AddressSpace::take_stack(std::size_t size) {
  for (LargeStack& known : stacks_) {
    if (known.stack.size() >= size && !std::exchange(known.in_use, true)) return known.stack;
  }
  constexpr std::size_t guard = StackPool::guard_size;
  if (size >= half_space / 2) return {};
  size = round_up(size, guard);
  void* memory = mmap(for_mapping(guard + size), guard + size, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
  if (memory == MAP_FAILED) return {};
  mprotect(memory, guard, PROT_NONE);
  stacks_.push_back({{static_cast<std::byte*>(memory) + guard, size}, true});
  return stacks_.back().stack;
}

void AddressSpace::give_back_stack(Stack stack) {
  for (LargeStack& known : stacks_) known.in_use &= known.stack.data() != stack.data();
}

void AddressSpace::rewind() {
  for (const auto& [stack, in_use] : stacks_)
    munmap(stack.data() - StackPool::guard_size, StackPool::guard_size + stack.size());
  stacks_.clear();
  mapped_ = 0;
}

}  // namespace heddle::detail::plain
