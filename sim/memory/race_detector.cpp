#include "memory/race_detector.hpp"

#include <fmt/format.h>

#include "kernel/failure.hpp"
#include "memory/access_features.hpp"
#include "memory/benign_races.hpp"
#include "memory/callers.hpp"
#include "memory/modules.hpp"

namespace heddle::detail {
namespace {

std::string describe(const Access& access) {
  const int size = std::popcount(access.tag & Access::byte_bits);
  return fmt::format("{}{} {} byte{}", (access.tag & Access::atomic_bit) != 0 ? "atomically " : "",
                     (access.tag & Access::write_bit) != 0 ? "writes" : "reads", size,
                     size == 1 ? "" : "s");
}

// These stand for places in the code, and are none.
constexpr std::uintptr_t freeing = 1;
constexpr AccessKey forgetting{2, Access::byte_bits};

bool is_write(Mode mode) { return mode == Mode::write || mode == Mode::atomic_write; }

/// Whether no task waits on it or holds it.
bool is_at_rest(Location& location) {
  const SyncState* sync = location.sync;
  return location.core.object().pending == 0 &&
         (sync == nullptr || (sync->users == 0 && sync->owner == nullptr));
}

void destroy_location(Location& location, std::pmr::memory_resource& memory) {
  std::pmr::polymorphic_allocator<> allocator(&memory);
  if (location.sync != nullptr && location.sync->dispose != nullptr)
    location.sync->dispose(location.sync, memory);
  if (location.annotated != nullptr) allocator.delete_object(location.annotated);
  allocator.delete_object(&location);
}

}  // namespace

inline bool RaceDetector::record(TaskMemory& self, std::uintptr_t address, Word& word,
                                 std::uint32_t tag, std::uintptr_t place) {
  if (word.locations != nullptr &&
      (tag & (Access::write_bit | Access::atomic_bit)) == Access::write_bit) [[unlikely]] {
    const auto is_written = [&](const Location& atomic) {
      const std::uint32_t own = (1U << std::min(atomic.size, Shadow::word_size)) - 1;
      return (own << atomic.address % Shadow::word_size & tag & Access::byte_bits) != 0;
    };
    for (Location* each = word.locations; each != nullptr; each = each->next) {
      each->value.reset();
      if (is_written(*each)) each->past = {};
    }
  }
  Access earlier;
  if (!word.add(tag, self.time, place, self.clock, earlier)) [[likely]]
    return true;
  on_race(self, address, {tag, self.time, place}, earlier, nullptr);
  return false;
}

[[gnu::noinline]] void RaceDetector::record_long_range(TaskMemory& self, std::uintptr_t begin,
                                                       std::uintptr_t end, Mode mode,
                                                       std::uintptr_t place) {
  const std::uint32_t tag = Access::tag_of(self.slot, mode, Access::byte_bits);
  shadow_.change_all(
      begin, end, key_for(self, tag, place),
      [&](std::uintptr_t address, Word& word) { return record(self, address, word, tag, place); });
}

void RaceDetector::access(TaskMemory& self, const volatile void* address, std::size_t size,
                          Mode mode, std::uintptr_t pc) {
  constexpr std::size_t long_range = 4096;
  // Such a size is a mistake, and the access itself is about to crash.
  constexpr std::size_t absurd = std::size_t{1} << 36;
  if (self.divert_access != nullptr) [[unlikely]]
    return self.divert_access(address, size, is_write(mode));
  if (run_.watches.active() || self.ignoring.accesses != 0 || size >= absurd) return;
  auto begin = reinterpret_cast<std::uintptr_t>(address);
  check_not_freed(self, const_cast<const void*>(address), is_write(mode), pc);
  self.note_frame();
  const std::uintptr_t place = stacks_.place_of(self, pc);
  for (const std::uintptr_t end = begin + size; begin < end;) {
    const std::uintptr_t word = begin / Shadow::word_size * Shadow::word_size;
    std::uintptr_t last = std::min(end, word + Shadow::word_size);
    if (end - begin >= long_range && begin == word) [[unlikely]] {
      last = end / Shadow::word_size * Shadow::word_size;
      record_long_range(self, begin, last, mode, place);
    } else {
      const std::uint32_t bytes = (1U << (last - word)) - (1U << (begin - word));
      const std::uint32_t tag = Access::tag_of(self.slot, mode, bytes);
      shadow_.change(word, key_for(self, tag, place),
                     [&](Word& state) { return record(self, word, state, tag, place); });
    }
    begin = last;
  }
}

void RaceDetector::plain_access(TaskMemory& self, const volatile void* address, std::size_t size,
                                Mode mode, std::uintptr_t pc) {
  if (const ExtraSteps& extra = run_.rules.extra_steps;
      !extra.racing_accesses.empty() && extra.has_access(code_offset_of(stacks_.pc_of(pc))))
      [[unlikely]] {
    const auto word =
        reinterpret_cast<std::uintptr_t>(address) / Shadow::word_size * Shadow::word_size;
    location_at(reinterpret_cast<const void*>(word), "variable")
        .core.step(is_write(mode) ? Op::write : Op::read);
  }
  access(self, address, size, mode, pc);
  if (!self.tells_accesses || run_.watches.active()) [[likely]]
    return;
  self.tells_accesses = add_access_feature(run_, arena_, const_cast<const void*>(address), size,
                                           is_write(mode), stacks_.pc_of(pc));
  if (!self.tells_accesses) update_fast_shadow(self);
}

void RaceDetector::on_free(TaskMemory& self, void* block, std::size_t size,
                           const std::uintptr_t* slot) {
  // A prebuilt library may have synchronised with the block's other users unseen. To find out who
  // is freeing takes time, so it waits until that matters.
  const auto user = [&] {
    return slot == nullptr ? 0 : is_instrumented(*slot) ? *slot : instrumented_caller(slot);
  };
  std::uintptr_t pc = self.keeps_calls ? user() : 0;
  if (pc == 0 && slot != nullptr) pc = *slot;
  const auto begin = reinterpret_cast<std::uintptr_t>(block);
  if (arena_.is_freed(block)) fail_for_use_after_free(self, begin, "frees it again", pc);
  if (arena_.holds(block) && !arena_.is_block(block))
    fail(run_, "crash", self.task.name + " frees a pointer that malloc did not return");
  const bool checked = !run_.watches.active() && self.ignoring.accesses == 0;
  const std::uint32_t tag = Access::tag_of(self.slot, Mode::write, Access::byte_bits);
  shadow_.forget(begin, begin + size, checked ? key_for(self, tag, freeing) : forgetting,
                 [&](std::uintptr_t address, Word& word) {
                   for (Location* each = word.locations; each != nullptr; each = each->next) {
                     const SyncState* sync = each->sync;
                     if (sync == nullptr ||
                         (sync->users == 0 && (sync->owner == nullptr || sync->owner == &self)))
                       continue;
                     fail(run_, "use_after_free",
                          fmt::format("{} frees a {} that is still in use", self.task.name,
                                      each->core.object().kind));
                   }
                   Access earlier;
                   const bool races = checked && word.add(tag, self.time, pc, self.clock, earlier);
                   if (races && user() != 0) {
                     on_race(self, address, {tag, self.time, stacks_.place_of(self, user())},
                             earlier, "frees the memory");
                   }
                   if (word.locations != nullptr) retire_locations(word);
                   return !races;
                 });
  forget_allowed_races(begin, begin + size);
  if (self.keeps_calls) report_.on_free(self, begin, size, stacks_.place_of(self, pc));
}

void RaceDetector::forget(std::uintptr_t begin, std::uintptr_t end) {
  shadow_.forget(begin, end, forgetting, [&](std::uintptr_t, const Word& word) {
    if (word.locations != nullptr) retire_locations(word);
    return true;
  });
}

[[gnu::noinline]] void RaceDetector::retire_locations(const Word& word) {
  constexpr std::size_t most_kept = 1 << 14;
  for (Location* next = word.locations; next != nullptr; ++retired_.count) {
    Location* location = std::exchange(next, next->next);
    location->next = nullptr;
    (retired_.count == 0 ? retired_.first : retired_.last->next) = location;
    retired_.last = location;
  }
  for (; retired_.count > most_kept; --retired_.count) {
    Location& oldest = *std::exchange(retired_.first, retired_.first->next);
    if (is_at_rest(oldest)) destroy_location(oldest, memory_);
  }
}

void RaceDetector::forget_overlapping_stores(const Location& written) {
  const std::uintptr_t end = written.address + written.size;
  for (std::uintptr_t at = written.address / Shadow::word_size * Shadow::word_size; at < end;
       at += Shadow::word_size) {
    for (Location* each = shadow_.word_at(at).locations; each != nullptr; each = each->next) {
      if (each != &written && each->address < end && written.address < each->address + each->size)
        each->past.drop_history();
    }
  }
}

Annotated& RaceDetector::annotated_at(const volatile void* address) {
  Annotated*& annotated = location_at(address, "atomic").annotated;
  if (annotated == nullptr)
    annotated = std::pmr::polymorphic_allocator<>(&memory_).new_object<Annotated>(&memory_);
  return *annotated;
}

[[gnu::noinline]] Location& RaceDetector::add_location(Word& word, std::uintptr_t address,
                                                       const char* kind) {
  auto* location =
      std::pmr::polymorphic_allocator<>(&memory_).new_object<Location>(address, kind, memory_);
  location->next = std::exchange(word.locations, location);
  if (run_.journal != nullptr)
    run_.journal->names.add_stand_in(location, sizeof(Location), address);
  return *location;
}

void RaceDetector::update_fast_shadow(TaskMemory& task) const {
  task.tracks_calls = task.keeps_calls || (run_.rules.races && has_suppressions(run_, classifier_));
  const bool usual = run_.rules.extra_steps.racing_accesses.empty() && !task.tracks_calls &&
                     !task.tells_accesses && task.ignoring.accesses == 0 &&
                     !run_.watches.active() && !run_.in_generator();
  task.fast_shadow = usual ? &shadow_ : nullptr;
  task.heap = &arena_;
}

[[gnu::noinline]] void RaceDetector::on_race(TaskMemory& self, std::uintptr_t word,
                                             const Access& later, const Access& earlier,
                                             const char* action) {
  const auto side_of = [&](const Access& access) {
    constexpr std::size_t deepest = 256;
    return Race::Side{stacks_.frames_of(access.pc, deepest), stacks_.is_through_library(access.pc)};
  };
  const std::uint32_t bytes = earlier.tag & later.tag & Access::byte_bits;
  const std::uintptr_t begin = word + static_cast<unsigned>(std::countr_zero(bytes));
  if (run_.rules.races && !is_excused(run_, classifier_,
                                      {side_of(earlier), side_of(later), begin,
                                       word + static_cast<unsigned>(std::bit_width(bytes))})) {
    report_.fail_for_race(
        self, begin, {slots_.task_at(earlier.slot(), earlier.time), describe(earlier), earlier.pc},
        {self.id, action != nullptr ? action : describe(later), later.pc});
  }
  // The program may synchronise by this very race, as with a volatile flag.
  weak_.flush_all();
  // The race goes unreported, so let the search find what follows from it.
  for (const Access& side : {earlier, later}) {
    const std::uint64_t offset = code_offset_of(stacks_.pc_of(side.pc));
    if ((side.tag & Access::atomic_bit) == 0 && !run_.rules.extra_steps.has_access(offset))
      run_.outcome.new_extra_steps.add_access(offset);
  }
}

[[gnu::noinline]] void RaceDetector::fail_for_use_after_free(TaskMemory& self,
                                                             std::uintptr_t address,
                                                             const char* action,
                                                             std::uintptr_t pc) {
  report_.fail_for_use_after_free(self, address, {self.id, action, stacks_.place_of(self, pc)});
}

}  // namespace heddle::detail
