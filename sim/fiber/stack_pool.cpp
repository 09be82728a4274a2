#include "fiber/stack_pool.hpp"

#include <fmt/format.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <system_error>

namespace heddle::detail {
namespace {

// MADV_GUARD_INSTALL, from Linux 6.13. Unlike mprotect it does not split the mapping, so the
// limit on mappings does not cap the number of tasks.
constexpr int install_guard = 102;
constexpr std::size_t largest_slab = 256;
// Each takes two of the 65,530 mappings that a process may have by default.
constexpr std::size_t most_protected = 8192;

[[noreturn]] void refuse(std::size_t made, const char* hint) {
  throw std::system_error(errno, std::generic_category(),
                          fmt::format("heddle has no stack for task {} ({})", made + 1, hint));
}

}  // namespace

// An odd number of pages apart, or all stacks would compete for a few sets of the TLB.
StackPool::StackPool(std::size_t stack_size, bool guard_regions)
    : slot_size_((std::max(stack_size, guard_size) + guard_size - 1) / guard_size * guard_size +
                 guard_size + static_cast<std::size_t>(getpagesize())),
      guard_regions_(guard_regions) {}

StackPool::~StackPool() {
  for (const auto slab : slabs_) munmap(slab.data(), slab.size());
}

void StackPool::rewind() { free_.assign(all_.rbegin(), all_.rend()); }

void StackPool::guard(std::byte* slot, bool first_of_slab) {
  guard_regions_ = guard_regions_ && madvise(slot, guard_size, install_guard) == 0;
  if (guard_regions_) return;
  // Endless recursion still ends at the foot of the slab.
  if (made_ >= most_protected && !first_of_slab) {
    unguarded_.insert(slot + guard_size);
  } else if (mprotect(slot, guard_size, PROT_NONE) != 0) {
    refuse(made_, "raise vm.max_map_count, or use Linux 6.13 or later");
  }
}

// Reading a page that was never written costs no memory.
[[gnu::noinline, gnu::no_sanitize_address]] bool StackPool::has_marks_below(Stack stack) const {
  constexpr std::size_t words = 512;
  if (!unguarded_.contains(stack.data())) return false;
  auto* const foot = reinterpret_cast<volatile std::uint64_t*>(stack.data());
  bool marked = false;
  for (volatile std::uint64_t* word = foot - words; word != foot; ++word) {
    if (*word == 0) continue;
    *word = 0;
    marked = true;
  }
  return marked;
}

[[gnu::noinline]] void StackPool::grow() {
  const std::size_t count = std::clamp<std::size_t>(made_, 4, largest_slab);
  void* memory = mmap(next_slab_, count * slot_size_, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
  if (memory == MAP_FAILED) refuse(made_, "try a smaller stack_size");
  if (next_slab_ != nullptr) next_slab_ += count * slot_size_;
  const auto slab = slabs_.emplace_back(static_cast<std::byte*>(memory), count * slot_size_);
  // A huge page would make every stack that it covers resident.
  madvise(slab.data(), slab.size(), MADV_NOHUGEPAGE);
  free_.reserve(made_ + count);
  for (std::size_t index = 0; index < count; ++index, ++made_) {
    std::byte* slot = slab.data() + index * slot_size_;
    guard(slot, index == 0);
    // Stack tops that all fell on a page boundary would compete for the same few cache sets.
    const std::size_t stagger = made_ * 7 % 48 * 64;
    all_.emplace_back(slot + guard_size, slot_size_ - guard_size - stagger);
  }
  free_.assign(all_.rbegin(), all_.rbegin() + static_cast<std::ptrdiff_t>(count));
}

}  // namespace heddle::detail
