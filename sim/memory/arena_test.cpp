#include "memory/arena.hpp"

#include <testing/catch.hpp>
#include <vector>

#include "base/rng.hpp"

namespace heddle::detail {
namespace {

constexpr std::size_t mebibyte = std::size_t{1} << 20;

struct MappedArena {
  static constexpr Arena::Limits limits{64 * mebibyte, 4 * mebibyte, mebibyte};
  static constexpr std::size_t size = limits.table_size() + limits.capacity;

  MappedArena() { mprotect(region, limits.table_size() + limits.growth, PROT_READ | PROT_WRITE); }
  ~MappedArena() { munmap(region, size); }

  [[nodiscard]] std::size_t resident_bytes() const {
    std::vector<unsigned char> pages(size / Arena::page_size);
    mincore(region, size, pages.data());
    return static_cast<std::size_t>(std::ranges::count(pages, 1)) * Arena::page_size;
  }

  std::byte* region =
      static_cast<std::byte*>(mmap(nullptr, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  int without_huge_pages = madvise(region, size, MADV_NOHUGEPAGE);
  Arena arena{region, limits};
};

TEST_CASE("an arena's blocks keep their sizes and their bytes, however often it fills") {
  MappedArena mapped;
  Arena& arena = mapped.arena;
  Rng rng(1);
  std::vector<std::pair<unsigned char*, std::size_t>> live(300);
  std::size_t bytes = 0;
  bool is_sound = true;
  for (int round = 0; round < 20'000; ++round) {
    const std::size_t index = rng.next() % live.size();
    const auto mark = static_cast<unsigned char>(index | 1);
    auto& [block, size] = live[index];
    if (block != nullptr) {
      is_sound &= arena.size_of(block) == size && !arena.is_freed(block) &&
                  (size == 0 || (block[0] == mark && block[size - 1] == mark));
      arena.free(block);
      is_sound &= arena.is_freed(block);
      bytes -= size;
    }
    size = rng.next() % (std::size_t{1} << rng.next() % 18);
    block = static_cast<unsigned char*>(arena.allocate(size, std::size_t{1} << rng.next() % 10));
    REQUIRE(block != nullptr);
    std::memset(block, mark, size);
    bytes += size;
  }
  CHECK(is_sound);
  CHECK(arena.live_bytes() == bytes);
}

TEST_CASE("an arena gives freed pages back, and still knows that they were freed") {
  MappedArena mapped;
  void* first = mapped.arena.allocate(8, 8);
  mapped.arena.free(first);
  for (int round = 0; round < 50'000; ++round)
    mapped.arena.free(std::memset(mapped.arena.allocate(1000, 8), 1, 1000));
  CHECK(mapped.resident_bytes() < 10 * mebibyte);
  CHECK(mapped.arena.is_freed(first));
  mapped.arena.end_run();
  CHECK(mapped.arena.allocate(8, 8) == first);
}

TEST_CASE("an arena fills the holes between scattered live blocks") {
  MappedArena mapped;
  for (int round = 0; round < 500'000; ++round) {
    void* block = std::memset(mapped.arena.allocate(64, 8), 1, 64);
    if (round % 50 != 0) mapped.arena.free(block);
  }
  CHECK(mapped.resident_bytes() < 4 * mebibyte);
}

TEST_CASE("once runs have leaked much, an arena turns large blocks away but knows their frees") {
  MappedArena mapped;
  Arena& arena = mapped.arena;
  for (int run = 0; run < 100 && !arena.turns_away(mebibyte); ++run) {
    REQUIRE(arena.allocate(mebibyte, 8) != nullptr);
    arena.end_run();
  }
  CHECK(!arena.turns_away(1000));
  std::vector<char> elsewhere(mebibyte);
  CHECK(!arena.is_freed(&elsewhere[5000]));
  CHECK(arena.keep_freed_outside(elsewhere.data(), mebibyte) == nullptr);
  CHECK(arena.is_freed(&elsewhere[5000]));
}

}  // namespace
}  // namespace heddle::detail
