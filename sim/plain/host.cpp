#include "plain/host.hpp"

#include <sys/mman.h>
#include <unwind.h>

#include <cerrno>
#include <system_error>

#include "kernel/real_lock.hpp"
#include "plain/real.hpp"
#include "plain/runtime.hpp"

namespace heddle::detail::plain {
namespace {

// Far from where Linux puts anything by itself.
constexpr std::uintptr_t first_region = std::uintptr_t{0x20} << 40;
constexpr std::uintptr_t region_size = std::uintptr_t{1} << 37;
static_assert(Arena::region_size + Host::scratch_size + TlsBlocks::region_size <= region_size);

/// Memory that no forked run shares, for a run that outgrows its scratch space.
class RealHeap final : public std::pmr::memory_resource {
  void* do_allocate(std::size_t size, std::size_t alignment) override {
    if (void* block = __libc_memalign(alignment, size)) return block;
    throw std::bad_alloc();
  }
  void do_deallocate(void* block, std::size_t /*size*/, std::size_t /*alignment*/) override {
    __libc_free(block);
  }
  [[nodiscard]] bool do_is_equal(const memory_resource& other) const noexcept override {
    return this == &other;
  }
};

constinit RealHeap real_heap;

RealLock claiming;
std::array<std::atomic<Host*>, 256> hosts;

Host* make_host(std::size_t index) {
  auto* wanted = reinterpret_cast<std::byte*>(first_region + index * region_size);
  if (mmap(wanted, region_size, PROT_NONE,
           MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED_NOREPLACE, -1, 0) != wanted ||
      mprotect(wanted, Arena::region_size + Host::scratch_size, PROT_READ | PROT_WRITE) != 0) {
    throw std::system_error(errno, std::generic_category(),
                            "heddle cannot reserve address space for plain threads");
  }
  // A forked run would have to clear a whole huge page for its first few bytes.
  madvise(wanted, region_size, MADV_NOHUGEPAGE);
  return new (__libc_malloc(sizeof(Host))) Host(wanted);
}

struct Claim {
  ~Claim() {
    const std::lock_guard lock(claiming);
    if (host != nullptr) host->taken = false;
  }
  Host* host = nullptr;
};

}  // namespace

Host& Host::own() {
  thread_local Claim claim;
  const std::lock_guard lock(claiming);
  for (std::size_t index = 0; claim.host == nullptr; ++index) {
    if (index == hosts.size())
      throw std::length_error("heddle: too many OS threads run instrumented checks at once");
    if (hosts[index] == nullptr) {
      claim.host = hosts[index] = make_host(index);
    } else if (!std::exchange(hosts[index].load()->taken, true)) {
      claim.host = hosts[index];
    }
  }
  return *claim.host;
}

Arena* Host::arena_of(const void* address) {
  const std::uintptr_t index =
      (reinterpret_cast<std::uintptr_t>(address) - first_region) / region_size;
  Host* host = index < hosts.size() ? hosts[index].load(std::memory_order_relaxed) : nullptr;
  return host != nullptr && host->arena.holds(address) ? &host->arena : nullptr;
}

std::pmr::memory_resource& Host::empty_scratch() {
  return run_memory_.emplace(scratch_, scratch_size / 2, &real_heap);
}

Shadow& Host::blank_shadow() {
  if (shadow_ != nullptr && shadow_->wipe()) return *shadow_;
  auto& memory = shadow_memory_.emplace(scratch_ + scratch_size / 2, scratch_size / 2, &real_heap);
  shadow_ = std::pmr::polymorphic_allocator<>(&memory).new_object<Shadow>(memory);
  return *shadow_;
}

void prepare_thread() {
  // Starting real threads also clears __libc_single_threaded, which turns on shared_ptr's atomics.
  constexpr std::size_t usual_threads = 8;
  Host::own().blocks.reserve(usual_threads);
  // The unwinder initialises itself on first use, which must not be within a run.
  _Unwind_Backtrace([](_Unwind_Context*, void*) { return _URC_END_OF_STACK; }, nullptr);
}

}  // namespace heddle::detail::plain
