#include "plain/tls_blocks.hpp"

#include <link.h>
#include <linux/futex.h>
#include <pthread.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstring>
#include <string_view>

#include "plain/raw_system_call.hpp"
#include "plain/real.hpp"

// As the ELF ABI has it: the number of a module, and an offset.
extern "C" void* __tls_get_addr(const std::array<std::size_t, 2>*);

namespace heddle::detail::plain {
namespace {

struct Handshake {
  TlsBlock& block;
  std::atomic<std::uint32_t> done{0};
};

template <class Visit>
void each_tls_segment(Visit visit) {
  dl_iterate_phdr(
      [](dl_phdr_info* module, std::size_t, void* data) {
        for (const auto& header : std::span(module->dlpi_phdr, module->dlpi_phnum)) {
          if (header.p_type == PT_TLS) (*static_cast<Visit*>(data))(*module, header);
        }
        return 0;
      },
      &visit);
}

bool is_libc(const dl_phdr_info& module) {
  return std::string_view(module.dlpi_name).ends_with("/libc.so.6");
}

std::uint64_t modules_ever_loaded() {
  std::uint64_t count = 0;
  dl_iterate_phdr(
      [](dl_phdr_info* module, std::size_t, void* data) {
        *static_cast<std::uint64_t*>(data) = module->dlpi_adds;
        return 1;
      },
      &count);
  return count;
}

TlsBlock::Segment segment_at(void* memory, const dl_phdr_info& module, const ElfW(Phdr) & header) {
  return {{static_cast<std::byte*>(memory), header.p_memsz},
          {reinterpret_cast<const std::byte*>(module.dlpi_addr + header.p_vaddr), header.p_filesz}};
}

void initialise(const TlsBlock::Segment& segment) {
  const auto [memory, image] = segment;
  std::memcpy(memory.data(), image.data(), image.size());
  std::memset(memory.data() + image.size(), 0, memory.size() - image.size());
}

void* keep_block(void* argument) {
  auto& handshake = *static_cast<Handshake*>(argument);
  TlsBlock& block = handshake.block;
  block.base = __builtin_thread_pointer();
  block.complete_at = modules_ever_loaded();
  each_tls_segment([&](const dl_phdr_info& module, const ElfW(Phdr) & header) {
    if (is_libc(module)) return;
    if (module.dlpi_tls_data != nullptr && block.segment_count < block.segments.size()) {
      block.segments[block.segment_count++] = segment_at(module.dlpi_tls_data, module, header);
    } else {
      block.complete_at = 0;
    }
  });
  handshake.done = 1;
  // From here on its variables are a task's, so it must touch none, not even errno.
  raw_system_call(SYS_futex, &handshake.done, FUTEX_WAKE_PRIVATE, 1);
  for (long call = SYS_pause;; call = SYS_pause)
    asm volatile("syscall" : "+a"(call) : : "rcx", "r11");
}

std::size_t stack_size() {
  std::size_t size = std::size_t{128} << 10;
  each_tls_segment([&](const dl_phdr_info&, const ElfW(Phdr) & header) {
    size += header.p_memsz + header.p_align;
  });
  return (size + 0xffff) & ~std::size_t{0xffff};
}

}  // namespace

void TlsBlock::reset() const {
  for (const Segment& segment : std::span(segments).first(segment_count)) initialise(segment);
}

void TlsBlock::reset_loaded_libraries(const std::function<void(std::span<std::byte>)>& visit) {
  const std::uint64_t loaded = modules_ever_loaded();
  if (complete_at == loaded) return;
  complete_at = loaded;
  each_tls_segment([&](const dl_phdr_info& module, const ElfW(Phdr) & header) {
    const std::array<std::size_t, 2> start{module.dlpi_tls_modid, 0};
    const Segment segment = segment_at(__tls_get_addr(&start), module, header);
    const auto is_same = [&](const Segment& known) {
      return known.memory.data() == segment.memory.data();
    };
    if (is_libc(module) || std::ranges::any_of(std::span(segments).first(segment_count), is_same))
      return;
    complete_at = 0;
    initialise(segment);
    visit(segment.memory);
  });
}

bool TlsBlocks::grow() {
  note_unseen_change();
  // glibc puts a thread's block at the top of the stack that it is given.
  const std::size_t size = stack_size();
  if (count_ == most_blocks || mprotect(next_stack_, size, PROT_READ | PROT_WRITE) != 0)
    return false;
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstack(&attributes, next_stack_, size);
  sigset_t all;
  sigfillset(&all);
  pthread_attr_setsigmask_np(&attributes, &all);
  void* storage = __libc_malloc(sizeof(TlsBlock));
  Handshake handshake{*new (storage) TlsBlock};
  pthread_t thread{};
  const int error = HEDDLE_REAL(pthread_create)(&thread, &attributes, keep_block, &handshake);
  pthread_attr_destroy(&attributes);
  if (error != 0) return false;
  while (handshake.done == 0) raw_system_call(SYS_futex, &handshake.done, FUTEX_WAIT_PRIVATE, 0);
  next_stack_ += size;
  handshake.block.index = count_;
  blocks_[count_++] = &handshake.block;
  return true;
}

void TlsBlocks::reserve(std::size_t count) {
  while (count_ < count && grow()) {
  }
}

TlsBlock* TlsBlocks::take() {
  while (first_free_ < count_ && blocks_[first_free_]->in_use) ++first_free_;
  if (first_free_ == count_ && !grow()) return nullptr;
  blocks_[first_free_]->in_use = true;
  return blocks_[first_free_];
}

void TlsBlocks::give_back(TlsBlock& block) {
  block.in_use = false;
  first_free_ = std::min(first_free_, block.index);
}

void TlsBlocks::give_back_all() {
  for (std::size_t index = 0; index < count_; ++index) blocks_[index]->in_use = false;
  first_free_ = 0;
}

}  // namespace heddle::detail::plain
