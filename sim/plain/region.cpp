#include "plain/region.hpp"

#include <sys/mman.h>

#include <atomic>
#include <cerrno>
#include <system_error>

#include "base/real_lock.hpp"
#include "kernel/no_verdict.hpp"
#include "plain/library_call.hpp"
#include "plain/real.hpp"

namespace heddle::detail::plain {
namespace {

// Far from where Linux puts anything by itself.
constexpr std::uintptr_t first_region = std::uintptr_t{0x20} << 40;
constexpr std::uintptr_t region_size = std::uintptr_t{1} << 37;
static_assert(Region::heap_offset + Region::heap_limits.capacity + TlsBlocks::region_size <=
              region_size);

/// For a run that outgrows its scratch space.
class RealHeap final : public std::pmr::memory_resource {
  void* do_allocate(std::size_t size, std::size_t alignment) override {
    if (void* block = __libc_memalign(alignment, size)) return block;
    Region::run_out_of_memory();
  }
  void do_deallocate(void* block, std::size_t /*size*/, std::size_t /*alignment*/) override {
    __libc_free(block);
  }
  [[nodiscard]] bool do_is_equal(const memory_resource& other) const noexcept override {
    return this == &other;
  }
};

constinit RealHeap real_heap;

/// What heddle allocates from once the system has refused it memory, so that it can say so.
alignas(std::max_align_t) std::array<std::byte, std::size_t{1} << 20> last_reserve;
std::atomic<std::size_t> last_reserve_used{0};

RealLock claiming;
std::array<std::atomic<Region*>, 256> regions;

Region* make_region(std::size_t index) {
  auto* wanted = reinterpret_cast<std::byte*>(first_region + index * region_size);
  if (mmap(wanted, region_size, PROT_NONE,
           MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED_NOREPLACE, -1, 0) != wanted ||
      mprotect(wanted, Region::heap_offset + Region::heap_limits.growth, PROT_READ | PROT_WRITE) !=
          0) {
    throw std::system_error(errno, std::generic_category(),
                            "heddle cannot reserve address space for plain threads");
  }
  // A forked run would have to clear a whole huge page for its first few bytes.
  madvise(wanted, region_size, MADV_NOHUGEPAGE);
  if (index == 0) prepare_library_calls();
  return new (__libc_malloc(sizeof(Region))) Region(wanted);
}

struct Claim {
  ~Claim() {
    const std::lock_guard lock(claiming);
    if (region != nullptr) region->taken = false;
  }
  Region* region = nullptr;
};

}  // namespace

Region& Region::of_this_os_thread() {
  thread_local Claim claim;
  const std::lock_guard lock(claiming);
  for (std::size_t index = 0; claim.region == nullptr; ++index) {
    if (index == regions.size())
      throw std::length_error("heddle: too many OS threads run instrumented checks at once");
    if (regions[index] == nullptr) {
      claim.region = regions[index] = make_region(index);
    } else if (!std::exchange(regions[index].load()->taken, true)) {
      claim.region = regions[index];
    }
  }
  return *claim.region;
}

bool Region::any_exists() { return regions[0] != nullptr; }

Arena* Region::arena_of(const void* address) {
  const std::uintptr_t index =
      (reinterpret_cast<std::uintptr_t>(address) - first_region) / region_size;
  Region* region =
      index < regions.size() ? regions[index].load(std::memory_order_relaxed) : nullptr;
  return region != nullptr && region->arena.holds(address) ? &region->arena : nullptr;
}

std::size_t Region::live_heap_bytes() {
  std::size_t bytes = 0;
  for (std::size_t index = 0; index < regions.size() && regions[index] != nullptr; ++index)
    bytes += regions[index].load()->arena.live_bytes();
  return bytes;
}

void Region::run_out_of_memory() {
  stop_for_lack_of_memory();
  throw std::bad_alloc();
}

void* Region::allocate_after_refusal(std::size_t size) {
  stop_for_lack_of_memory();
  if (size >= last_reserve.size()) return nullptr;
  constexpr std::size_t alignment = alignof(std::max_align_t);
  size = (size / alignment + 1) * alignment;
  const std::size_t start = last_reserve_used.fetch_add(size);
  return start + size <= last_reserve.size() ? &last_reserve[start] : nullptr;
}

bool Region::is_in_reserve(const void* block) {
  return reinterpret_cast<std::uintptr_t>(block) -
             reinterpret_cast<std::uintptr_t>(last_reserve.data()) <
         last_reserve.size();
}

std::pmr::memory_resource& Region::empty_storage() {
  return run_memory_.emplace(scratch_, scratch_size / 4, &real_heap);
}

Shadow& Region::blank_shadow() {
  if (shadow_ != nullptr && shadow_->wipe()) return *shadow_;
  auto& memory = shadow_memory_.emplace(scratch_ + scratch_size / 4, scratch_size / 4, &real_heap);
  shadow_ = std::pmr::polymorphic_allocator<>(&memory).new_object<Shadow>(
      memory, std::span(scratch_ + scratch_size / 2, scratch_size / 2));
  return *shadow_;
}

}  // namespace heddle::detail::plain
