#include "plain/memory_snapshot.hpp"

#include <link.h>

#include <algorithm>
#include <string_view>

#include "plain/runtime.hpp"

namespace heddle::detail::plain {

std::uint64_t hash_of_bytes(std::span<const std::byte> bytes) {
  return std::hash<std::string_view>()({reinterpret_cast<const char*>(bytes.data()), bytes.size()});
}

std::span<const std::byte> stack_from(const TaskState& task, std::uintptr_t lowest) {
  const Stack stack = task.fiber.stack;
  const std::uintptr_t offset = lowest - reinterpret_cast<std::uintptr_t>(stack.data());
  return offset < stack.size() ? stack.subspan(offset) : Stack();
}

void MemorySnapshot::add_program(const Thread& self) {
  dl_iterate_phdr(
      [](dl_phdr_info* module, std::size_t, void* snapshot) {
        for (const auto& header : std::span(module->dlpi_phdr, module->dlpi_phnum)) {
          if (header.p_type != PT_LOAD || (header.p_flags & PF_W) == 0) continue;
          static_cast<MemorySnapshot*>(snapshot)->add(
              {reinterpret_cast<const std::byte*>(module->dlpi_addr + header.p_vaddr),
               header.p_memsz});
        }
        return 0;
      },
      this);
  add(self.runtime.arena().used());
  for (const TaskState* task : self.run.tasks.unfinished()) {
    const TlsBlock& block = self.thread_of(*task).block;
    for (const TlsBlock::Segment& segment : std::span(block.segments).first(block.segment_count))
      add(segment.memory);
    // The C library keeps the values of keys from here to the end of the page.
    constexpr std::uintptr_t page = 4096;
    add({static_cast<const std::byte*>(block.base),
         page - reinterpret_cast<std::uintptr_t>(block.base) % page});
  }
}

void MemorySnapshot::take() {
  constexpr std::size_t piece_size = std::size_t{16} << 10;
  for (const std::span<const std::byte> area : areas_) {
    for (std::size_t offset = 0; offset < area.size(); offset += piece_size)
      pieces_.push_back({area.subspan(offset, std::min(piece_size, area.size() - offset))});
  }
  // Only now, since allocating changes the C library's globals.
  for (Piece& piece : pieces_) piece.hash = hash_of_bytes(piece.memory);
}

bool MemorySnapshot::covers(const void* address) const {
  return std::ranges::any_of(areas_, [&](std::span<const std::byte> area) {
    return reinterpret_cast<std::uintptr_t>(address) -
               reinterpret_cast<std::uintptr_t>(area.data()) <
           area.size();
  });
}

bool MemorySnapshot::matches() {
  for (std::size_t checked = 0; checked < pieces_.size(); ++checked) {
    if (hash_of_bytes(pieces_[suspect_].memory) != pieces_[suspect_].hash) return false;
    suspect_ = (suspect_ + 1) % pieces_.size();
  }
  return true;
}

}  // namespace heddle::detail::plain
