#pragma once

#include <cstdint>
#include <memory_resource>
#include <vector>

#include "kernel/execution.hpp"
#include "memory/access_report.hpp"
#include "memory/arena.hpp"
#include "memory/call_stacks.hpp"
#include "memory/happens_before.hpp"
#include "memory/location.hpp"
#include "memory/race_filter.hpp"
#include "memory/shadow.hpp"

namespace heddle::detail {

[[nodiscard, gnu::always_inline]] inline AccessKey key_for(const TaskMemory& self,
                                                           std::uint32_t tag,
                                                           std::uintptr_t place) {
  return {place, tag, std::uint64_t{self.time} << 32 | self.clock.version()};
}

/// Finds the data races and the uses after free of one instrumented run. `pc` is always the return
/// address in the code that made the access.
class RaceDetector {
 public:
  RaceDetector(Execution& run, const HappensBefore& order, WeakMemory& weak, Shadow& shadow,
               const Arena& arena, FrameClassifier& classifier, std::pmr::memory_resource& memory)
      : run_(run),
        slots_(order.slots),
        weak_(weak),
        shadow_(shadow),
        arena_(arena),
        classifier_(classifier),
        memory_(memory) {}

  /// Checks an access, and records it.
  void access(TaskMemory& self, const volatile void* address, std::size_t size, Mode mode,
              std::uintptr_t pc);
  /// For an access that is not atomic. It is a step as well if accesses from `pc` are known to
  /// race.
  void plain_access(TaskMemory& self, const volatile void* address, std::size_t size, Mode mode,
                    std::uintptr_t pc);
  [[nodiscard]] bool is_freed(const void* address) const { return arena_.is_freed(address); }
  void check_not_freed(TaskMemory& self, const void* address, bool writes, std::uintptr_t pc) {
    if (arena_.is_freed(address)) [[unlikely]]
      fail_for_use_after_free(self, reinterpret_cast<std::uintptr_t>(address),
                              writes ? "writes to it" : "uses it", pc);
  }
  /// Only for a task that `keeps_calls`.
  void on_allocate(TaskMemory& self, const void* block, std::size_t size) {
    report_.on_allocate(self, reinterpret_cast<std::uintptr_t>(block), size);
  }
  /// Freeing a block counts as writing all of it, if that is done for instrumented code. `slot`
  /// holds the return address of `free`, and is null if heddle is freeing.
  void on_free(TaskMemory& self, void* block, std::size_t size, const std::uintptr_t* slot);
  /// The memory is going to hold something else.
  void forget(std::uintptr_t begin, std::uintptr_t end);

  /// `kind` names it in reports if this is its first use.
  Location& location_at(const volatile void* address, const char* kind) {
    const auto number = reinterpret_cast<std::uintptr_t>(address);
    Word& word = shadow_.word_at(number);
    for (Location* location = word.locations; location != nullptr; location = location->next) {
      if (location->address == number) return *location;
    }
    return add_location(word, number, kind);
  }

  /// Makes the latest store of each other atomic that shares a byte with this one visible to all.
  void forget_overlapping_stores(const Location& written);

  Annotated& annotated_at(const volatile void* address);

  /// Sets `TaskMemory::fast_shadow` and `TaskMemory::tracks_calls` as things stand for that task.
  void update_fast_shadow(TaskMemory& task) const;

 private:
  Location& add_location(Word& word, std::uintptr_t address, const char* kind);
  /// Takes over the locations of a word that is being forgotten.
  void retire_locations(const Word& word);
  /// False if it races.
  bool record(TaskMemory& self, std::uintptr_t address, Word& word, std::uint32_t tag,
              std::uintptr_t place);
  void record_long_range(TaskMemory& self, std::uintptr_t begin, std::uintptr_t end, Mode mode,
                         std::uintptr_t place);
  /// `action` is null for a read or a write.
  void on_race(TaskMemory& self, std::uintptr_t word, const Access& later, const Access& earlier,
               const char* action);
  [[noreturn]] void fail_for_use_after_free(TaskMemory& self, std::uintptr_t address,
                                            const char* action, std::uintptr_t pc);

  Execution& run_;
  const ClockSlots& slots_;
  WeakMemory& weak_;
  Shadow& shadow_;
  const Arena& arena_;
  FrameClassifier& classifier_;
  std::pmr::memory_resource& memory_;
  CallStacks stacks_{run_, memory_};
  AccessReport report_{run_, stacks_, memory_};
  /// The locations of freed memory, oldest first. A thread that has been woken may still refer to
  /// one, so each is kept until many more have followed.
  struct {
    Location* first = nullptr;
    Location* last = nullptr;
    std::size_t count = 0;
  } retired_;
};

/// Records an access of up to a word without the race detector, if the word is at hand and the
/// access races with nothing. False if the race detector must see it after all.
template <std::size_t size, Mode mode>
[[gnu::always_inline]] inline bool try_fast_access(const TaskMemory& self, std::uintptr_t address,
                                                   std::uintptr_t pc) {
  const Shadow* shadow = self.fast_shadow;
  if (shadow == nullptr || size > Shadow::word_size || address % size != 0) [[unlikely]]
    return false;
  Shadow::Cell* cell = shadow->recent_cell_at(address);
  if (cell == nullptr) [[unlikely]]
    return false;
  const std::uint32_t bytes = size >= 8 ? 0xff : ((1U << size) - 1) << address % Shadow::word_size;
  const std::uint32_t tag = Access::tag_of(self.slot, mode, bytes);
  if (!Shadow::is_ready(*cell)) {
    return (*cell != 0 || self.heap->is_surely_not_freed(reinterpret_cast<const void*>(address))) &&
           shadow->change_as_before(*cell, key_for(self, tag, pc));
  }
  Word& word = shadow->ready_word(*cell);
  if (mode == Mode::write && word.locations != nullptr) [[unlikely]]
    return false;
  if (mode != Mode::atomic_read &&
      word.add_in_order(size == 8 ? 0 : address / 4 % 2, tag, self.time, pc, self.clock)) [[likely]]
    return true;
  return word.repeat(tag, self.time, pc);
}

}  // namespace heddle::detail
