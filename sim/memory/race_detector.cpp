#include "memory/race_detector.hpp"

#include <fmt/format.h>

#include "kernel/failure.hpp"
#include "memory/modules.hpp"

namespace heddle::detail {
namespace {

std::string describe(const Access& access) {
  const int size = std::popcount(access.tag & Access::byte_bits);
  return fmt::format("{}{} {} byte{}", (access.tag & Access::atomic_bit) != 0 ? "atomically " : "",
                     (access.tag & Access::write_bit) != 0 ? "writes" : "reads", size,
                     size == 1 ? "" : "s");
}

bool is_write(Mode mode) { return mode == Mode::write || mode == Mode::atomic_write; }

}  // namespace

void RaceDetector::access(TaskMemory& self, const volatile void* address, std::size_t size,
                          Mode mode, std::uintptr_t pc) {
  if (self.divert_access != nullptr) [[unlikely]]
    return self.divert_access(address, size, is_write(mode));
  if (run_.watches.active()) return;
  auto begin = reinterpret_cast<std::uintptr_t>(address);
  check_not_freed(self, const_cast<const void*>(address), is_write(mode), pc);
  self.note_frame();
  for (const std::uintptr_t end = begin + size; begin < end;) {
    const std::uintptr_t word = begin / Shadow::word_size * Shadow::word_size;
    const std::uintptr_t last = std::min(end, word + Shadow::word_size);
    const std::uint32_t tag =
        Access::tag_of(self.id, mode, (1U << (last - word)) - (1U << (begin - word)));
    Word& shadow = shadow_.word_at(word);
    if (mode == Mode::write && shadow.locations != nullptr) [[unlikely]] {
      for (Location* each = shadow.locations; each != nullptr; each = each->next)
        each->value.reset();
    }
    if (Access earlier; shadow.add(tag, self.time, pc, self.clock, earlier)) [[unlikely]]
      on_race(self, word, {tag, self.time, pc}, earlier, nullptr);
    if (self.keeps_calls) [[unlikely]]
      backtraces_[{word, pc, self.id}] = backtrace_of(self, pc);
    begin = last;
  }
}

void RaceDetector::plain_access(TaskMemory& self, const volatile void* address, std::size_t size,
                                Mode mode, std::uintptr_t pc) {
  if (const ExtraSteps& extra = run_.rules.extra_steps;
      !extra.racing_accesses.empty() && extra.has_access(code_offset_of(pc))) [[unlikely]] {
    const auto word =
        reinterpret_cast<std::uintptr_t>(address) / Shadow::word_size * Shadow::word_size;
    location_at(reinterpret_cast<const void*>(word), "variable")
        .core.step(is_write(mode) ? Op::write : Op::read);
  }
  access(self, address, size, mode, pc);
}

void RaceDetector::on_free(TaskMemory& self, void* block, std::size_t size, std::uintptr_t pc) {
  const auto begin = reinterpret_cast<std::uintptr_t>(block);
  if (arena_.is_freed(block)) fail_for_use_after_free(self, begin, "frees it again", pc);
  // A prebuilt library may have synchronised with the block's other users unseen.
  const bool checked = is_instrumented(pc) && !run_.watches.active();
  shadow_.each_word(begin, begin + size, [&](std::uintptr_t address, Word& word) {
    for (Location* each = word.locations; each != nullptr; each = each->next) {
      const SyncState* sync = each->sync;
      if (sync == nullptr || (sync->users == 0 && (sync->owner == nullptr || sync->owner == &self)))
        continue;
      fail(run_, "use_after_free",
           fmt::format("{} frees a {} that is still in use", self.task.name,
                       each->core.object().kind));
    }
    const Access freeing{Access::tag_of(self.id, Mode::write, Access::byte_bits), self.time, pc};
    if (Access earlier; checked && word.add(freeing.tag, freeing.time, pc, self.clock, earlier))
      on_race(self, address, freeing, earlier, "frees the memory");
    word = {};
  });
  if (self.keeps_calls) freed_.push_back({begin, size, self.id, backtrace_of(self, pc)});
}

[[gnu::noinline]] Location& RaceDetector::add_location(Word& word, std::uintptr_t address,
                                                       const char* kind) {
  auto* location =
      std::pmr::polymorphic_allocator<>(&memory_).new_object<Location>(address, kind, memory_);
  location->next = std::exchange(word.locations, location);
  return *location;
}

void RaceDetector::update_fast_shadow(TaskMemory& task) const {
  const bool usual = run_.rules.extra_steps.racing_accesses.empty() && !task.keeps_calls &&
                     !run_.watches.active() && !run_.in_generator();
  task.fast_shadow = usual ? &shadow_ : nullptr;
}

[[gnu::noinline]] std::uint32_t RaceDetector::backtrace_of(const TaskMemory& self,
                                                           std::uintptr_t pc) {
  if (!self.keeps_calls) return 0;
  constexpr std::size_t deepest = 32;
  Backtrace frames{pc};
  for (auto call = self.calls.rbegin(); call != self.calls.rend() && frames.size() < deepest;
       ++call)
    frames.push_back(*call);
  return run_.journal->add_backtrace(std::move(frames));
}

[[gnu::noinline]] void RaceDetector::on_race(TaskMemory& self, std::uintptr_t word,
                                             const Access& later, const Access& earlier,
                                             const char* action) {
  if (run_.rules.races && !is_excused(run_, classifier_, earlier.pc, later.pc)) {
    const auto known = backtraces_.find({word, earlier.pc, earlier.task()});
    fail(run_, "data_race",
         "two threads use the same memory, one of them changes it, and nothing orders them",
         {{earlier.task(), describe(earlier), known != backtraces_.end() ? known->second : 0},
          {self.id, action != nullptr ? action : describe(later), backtrace_of(self, later.pc)}});
  }
  // The race goes unreported, so let the search find what follows from it.
  for (const Access& side : {earlier, later}) {
    const std::uint64_t offset = code_offset_of(side.pc);
    if ((side.tag & Access::atomic_bit) == 0 && !run_.rules.extra_steps.has_access(offset))
      run_.outcome.new_extra_steps.add_access(offset);
  }
}

[[gnu::noinline]] void RaceDetector::fail_for_use_after_free(TaskMemory& self,
                                                             std::uintptr_t address,
                                                             const char* action,
                                                             std::uintptr_t pc) {
  std::vector<TaskActivity> culprits;
  for (const FreedBlock& freed : freed_) {
    if (address - freed.begin <= freed.size)
      culprits = {{freed.task, fmt::format("frees {} bytes", freed.size), freed.backtrace}};
  }
  culprits.push_back({self.id, action, backtrace_of(self, pc)});
  fail(run_, "use_after_free", "memory is used after it was freed", std::move(culprits));
}

}  // namespace heddle::detail
