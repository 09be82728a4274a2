#include "plain/leftovers.hpp"

#include <fcntl.h>

#include <algorithm>
#include <array>
#include <fstream>
#include <sstream>
#include <string>
#include <vector>

#include "plain/raw_system_call.hpp"

namespace heddle::detail::plain {
namespace {

/// Finds the blocks to which pointers lead from the rest of the process. Any aligned word counts as
/// a pointer.
class ReachableBlocks {
 public:
  struct Block {
    [[nodiscard]] std::uintptr_t begin() const { return ~hidden_begin; }

    std::uintptr_t hidden_begin;  ///< Complemented, since this list is searched for pointers too.
    std::size_t size;
    bool is_reached = false;
  };

  explicit ReachableBlocks(std::vector<Block> all) : blocks(std::move(all)) {
    std::ranges::sort(blocks, {}, &Block::begin);
  }
  ReachableBlocks(const ReachableBlocks&) = delete;
  ReachableBlocks& operator=(const ReachableBlocks&) = delete;
  ~ReachableBlocks() {
    raw_system_call(SYS_close, memory_);
    raw_system_call(SYS_close, page_map_);
  }

  /// False if the memory of the process cannot be read.
  bool find(std::span<const std::byte> ignored) {
    const auto ignored_begin = reinterpret_cast<std::uintptr_t>(ignored.data());
    std::ifstream maps("/proc/self/maps");
    if (!maps || memory_ < 0 || page_map_ < 0) return false;
    for (std::string line; std::getline(maps, line);) {
      std::uintptr_t begin = 0;
      std::uintptr_t end = 0;
      char dash = 0;
      std::string rights;
      std::istringstream(line) >> std::hex >> begin >> dash >> end >> rights;
      if (rights.starts_with("rw") && begin - ignored_begin >= ignored.size())
        scan_pages(begin, end, true);
    }
    while (!unscanned_.empty()) {
      const Block& block = *unscanned_.back();
      unscanned_.pop_back();
      if (block.begin() - ignored_begin < ignored.size()) {
        scan({reinterpret_cast<const std::uintptr_t*>(block.begin()), block.size / word_size});
      } else {
        scan_pages(block.begin(), block.begin() + block.size, false);
      }
    }
    return true;
  }

  std::vector<Block> blocks;

 private:
  static constexpr std::size_t word_size = sizeof(std::uintptr_t);
  static constexpr std::size_t page_size = Arena::page_size;

  /// A pointer just past the end counts, since an empty container may have no other.
  Block* block_at(std::uintptr_t address) {
    const auto next = std::ranges::upper_bound(blocks, address, {}, &Block::begin);
    if (next == blocks.begin()) return nullptr;
    Block& block = *std::prev(next);
    return address - block.begin() <= block.size ? &block : nullptr;
  }

  void scan(std::span<const std::uintptr_t> words) {
    const std::uintptr_t lowest = blocks.front().begin();
    const std::uintptr_t span = blocks.back().begin() + blocks.back().size - lowest;
    for (const std::uintptr_t word : words) {
      Block* block = word - lowest <= span ? block_at(word) : nullptr;
      if (block != nullptr && !std::exchange(block->is_reached, true)) unscanned_.push_back(block);
    }
  }

  /// Only those that are in memory or swapped out can hold anything. They are read through Linux,
  /// since another thread may unmap them.
  void scan_pages(std::uintptr_t begin, std::uintptr_t end, bool skips_blocks) {
    std::array<std::uint64_t, 512> entries{};
    std::array<std::uintptr_t, page_size / word_size> words{};
    for (std::uintptr_t page = begin; page < end; page += page_size) {
      const std::size_t index = (page - begin) / page_size % entries.size();
      if (index == 0)
        raw_system_call(SYS_pread64, page_map_, entries.data(), sizeof entries,
                        page / page_size * sizeof(std::uint64_t));
      if (entries[index] >> 62 == 0 || (skips_blocks && block_at(page + 1) != nullptr)) continue;
      if (raw_system_call(SYS_pread64, memory_, words.data(), page_size, page) > 0) scan(words);
    }
  }

  long memory_ = raw_system_call(SYS_open, "/proc/self/mem", O_RDONLY | O_CLOEXEC);
  long page_map_ = raw_system_call(SYS_open, "/proc/self/pagemap", O_RDONLY | O_CLOEXEC);
  std::vector<const Block*> unscanned_;
};

}  // namespace

void Leftovers::add_mapping(const void* address, std::size_t size) {
  mappings_.emplace(~reinterpret_cast<std::uintptr_t>(address), size);
  mapped_bytes_ += size;
}

// What lies outside the range stays a mapping of its own.
void Leftovers::forget_mappings(const void* address, std::size_t size) {
  constexpr std::size_t page = Arena::page_size;
  const auto begin = reinterpret_cast<std::uintptr_t>(address);
  const std::uintptr_t end = begin + (size + page - 1) / page * page;
  for (auto next = mappings_.upper_bound(~end);
       next != mappings_.end() && ~next->first + next->second > begin;
       next = mappings_.upper_bound(~end)) {
    const std::uintptr_t first = ~next->first;
    const std::uintptr_t last = first + next->second;
    mapped_bytes_ -= next->second;
    mappings_.erase(next);
    if (first < begin) add_mapping(reinterpret_cast<const void*>(first), begin - first);
    if (last > end) add_mapping(reinterpret_cast<const void*>(end), last - end);
  }
}

void Leftovers::collect(Arena& arena, std::span<const std::byte> ignored) {
  constexpr std::size_t least_bytes = std::size_t{16} << 20;
  if (arena.resident_bytes() + mapped_bytes_ < least_bytes + 2 * surviving_bytes_) return;
  std::vector<ReachableBlocks::Block> blocks;
  arena.for_each_block([&](const void* block, std::size_t size) {
    blocks.push_back({~reinterpret_cast<std::uintptr_t>(block), size});
  });
  for (const auto& [hidden_begin, size] : mappings_) blocks.push_back({hidden_begin, size});
  ReachableBlocks search(std::move(blocks));
  if (search.find(ignored)) {
    for (const ReachableBlocks::Block& block : search.blocks) {
      if (block.is_reached) continue;
      void* address = reinterpret_cast<void*>(block.begin());
      if (arena.holds(address)) {
        arena.free(address);
      } else {
        raw_system_call(SYS_munmap, address, block.size);
        forget_mappings(address, block.size);
      }
    }
  }
  surviving_bytes_ = arena.resident_bytes() + mapped_bytes_;
}

}  // namespace heddle::detail::plain
