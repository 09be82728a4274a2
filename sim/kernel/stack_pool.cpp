#include "kernel/stack_pool.hpp"

#include <fmt/format.h>
#include <sys/mman.h>

#include <algorithm>
#include <cerrno>
#include <system_error>

namespace heddle::detail {
namespace {

// MADV_GUARD_INSTALL, from Linux 6.13. Unlike mprotect it does not split the mapping, so the
// limit on mappings does not cap the number of tasks.
constexpr int install_guard = 102;
constexpr std::size_t largest_slab = 256;

[[noreturn]] void refuse(std::size_t made, const char* hint) {
  throw std::system_error(errno, std::generic_category(),
                          fmt::format("heddle has no stack for task {} ({})", made + 1, hint));
}

}  // namespace

StackPool::StackPool(std::size_t stack_size)
    : slot_size_((std::max(stack_size, guard_size) + guard_size - 1) / guard_size * guard_size +
                 guard_size) {}

StackPool::~StackPool() {
  for (const auto slab : slabs_) munmap(slab.data(), slab.size());
}

void StackPool::rewind() { free_.assign(all_.rbegin(), all_.rend()); }

void StackPool::grow() {
  const std::size_t count = std::clamp<std::size_t>(made_, 4, largest_slab);
  void* memory = mmap(nullptr, count * slot_size_, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
  if (memory == MAP_FAILED) refuse(made_, "try a smaller stack_size");
  const auto slab = slabs_.emplace_back(static_cast<std::byte*>(memory), count * slot_size_);
  // A huge page would make every stack that it covers resident.
  madvise(slab.data(), slab.size(), MADV_NOHUGEPAGE);
  free_.reserve(made_ + count);
  for (std::size_t index = 0; index < count; ++index, ++made_) {
    std::byte* slot = slab.data() + index * slot_size_;
    if (madvise(slot, guard_size, install_guard) != 0 &&
        mprotect(slot, guard_size, PROT_NONE) != 0) {
      refuse(made_, "raise vm.max_map_count, or use Linux 6.13 or later");
    }
    // Stack tops that all fell on a page boundary would compete for the same few cache sets.
    const std::size_t stagger = made_ * 7 % 48 * 64;
    all_.emplace_back(slot + guard_size, slot_size_ - guard_size - stagger);
  }
  free_.assign(all_.rbegin(), all_.rbegin() + static_cast<std::ptrdiff_t>(count));
}

}  // namespace heddle::detail
