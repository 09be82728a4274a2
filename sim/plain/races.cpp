// The happens-before race detector, and use after free.
#include <fmt/format.h>
#include <unwind.h>

#include "plain/runtime.hpp"

namespace heddle::detail::plain {
namespace {

std::string describe(const Access& access) {
  const int size = std::popcount(access.tag & Access::byte_bits);
  return fmt::format("{}{} {} byte{}", (access.tag & Access::atomic_bit) != 0 ? "atomically " : "",
                     (access.tag & Access::write_bit) != 0 ? "writes" : "reads", size,
                     size == 1 ? "" : "s");
}

bool writes(Mode mode) { return (static_cast<unsigned>(mode) & 1) != 0; }

}  // namespace

void Runtime::access(Thread& self, const volatile void* address, std::size_t size, Mode mode,
                     std::uintptr_t pc) {
  if (kernel.observing()) return;
  auto begin = reinterpret_cast<std::uintptr_t>(address);
  check_not_freed(self, const_cast<const void*>(address), writes(mode), pc);
  self.note_frame();
  for (const std::uintptr_t end = begin + size; begin < end;) {
    const std::uintptr_t word = begin / Shadow::word_size * Shadow::word_size;
    const std::uintptr_t last = std::min(end, word + Shadow::word_size);
    const std::uint32_t tag =
        Access::tag_of(self.id, mode, (1U << (last - word)) - (1U << (begin - word)));
    Word& shadow = run_->shadow.word_at(word);
    if (mode == Mode::write && shadow.syncs != nullptr) [[unlikely]] {
      for (Sync* sync = shadow.syncs; sync != nullptr; sync = sync->next) sync->value.reset();
    }
    if (Access rival; shadow.add(tag, self.time, pc, self.clock, rival)) [[unlikely]]
      on_race(self, word, {tag, self.time, pc}, rival, nullptr);
    if (self.keeps_calls) [[unlikely]]
      run_->backtraces[{word, pc, self.task.id}] = backtrace_of(self, pc);
    begin = last;
  }
}

[[gnu::flatten]] void Runtime::plain_access(Thread& self, const volatile void* address,
                                            std::size_t size, Mode mode, std::uintptr_t pc) {
  if (const auto& places = kernel.rules().racy_places;
      !places.empty() && std::ranges::binary_search(places, place_of(pc))) [[unlikely]] {
    const auto word =
        reinterpret_cast<std::uintptr_t>(address) / Shadow::word_size * Shadow::word_size;
    kernel.step(sync_at(reinterpret_cast<const void*>(word), "variable").object,
                writes(mode) ? Op::write : Op::read);
  }
  access(self, address, size, mode, pc);
}

void Runtime::on_free(Thread& self, void* block, std::size_t size, std::uintptr_t pc) {
  const auto begin = reinterpret_cast<std::uintptr_t>(block);
  if (host.arena.is_freed(block)) on_use_after_free(self, begin, "frees it again", pc);
  // A prebuilt library may have synchronised with the block's other users unseen.
  const bool checked = is_instrumented(pc) && !kernel.observing();
  run_->shadow.each_word(begin, begin + size, [&](std::uintptr_t address, Word& word) {
    for (const Sync* sync = word.syncs; sync != nullptr; sync = sync->next) {
      if (sync->users == 0 && (sync->owner == nullptr || sync->owner == &self)) continue;
      kernel.fail("use_after_free", fmt::format("{} frees a {} that is still in use",
                                                self.task.name, sync->object.kind));
    }
    const Access freeing{Access::tag_of(self.id, Mode::write, Access::byte_bits), self.time, pc};
    if (Access rival; checked && word.add(freeing.tag, freeing.time, pc, self.clock, rival))
      on_race(self, address, freeing, rival, "frees the memory");
    word = {};
  });
  if (self.keeps_calls) run_->freed.push_back({begin, size, self.task.id, backtrace_of(self, pc)});
}

[[gnu::noinline]] std::uint32_t Runtime::backtrace_of(const Thread& self, std::uintptr_t pc) {
  if (!self.keeps_calls) return 0;
  constexpr std::size_t deepest = 32;
  Backtrace frames{pc};
  for (auto call = self.calls.rbegin(); call != self.calls.rend() && frames.size() < deepest;
       ++call)
    frames.push_back(*call);
  return kernel.journal()->number_of(std::move(frames));
}

[[gnu::noinline]] bool Runtime::excused(const Access& later, const Access& earlier) {
  if (classify_(later.pc) == FrameKind::suppressed ||
      classify_(earlier.pc) == FrameKind::suppressed)
    return true;
  struct Walk {
    Classifier& classify;
    bool in_destructor = false;
    bool excused = false;
  } walk{classify_};
  _Unwind_Backtrace(
      [](_Unwind_Context* context, void* data) {
        auto& state = *static_cast<Walk*>(data);
        const std::uintptr_t address = _Unwind_GetIP(context);
        const FrameKind kind =
            is_instrumented(address) ? state.classify(address) : FrameKind::ordinary;
        state.in_destructor |= kind == FrameKind::destructor;
        // A prebuilt library may have dropped the last reference unseen.
        state.excused =
            kind == FrameKind::suppressed || (state.in_destructor && is_foreign(address));
        return state.excused ? _URC_END_OF_STACK : _URC_NO_REASON;
      },
      &walk);
  return walk.excused;
}

[[gnu::noinline]] void Runtime::on_race(Thread& self, std::uintptr_t word, const Access& later,
                                        const Access& earlier, const char* deed) {
  if (kernel.rules().races && !excused(later, earlier)) {
    const auto known = run_->backtraces.find({word, earlier.pc, earlier.task()});
    kernel.fail(
        "data_race",
        "two threads use the same memory, one of them changes it, and nothing orders them",
        {{earlier.task(), describe(earlier), known != run_->backtraces.end() ? known->second : 0},
         {self.task.id, deed != nullptr ? deed : describe(later), backtrace_of(self, later.pc)}});
  }
  // The race goes unreported, so let the search find what follows from it.
  for (const Access& side : {earlier, later}) {
    if ((side.tag & Access::atomic_bit) == 0) learn(place_of(side.pc));
  }
}

void Runtime::learn(std::uint64_t place) {
  std::vector<std::uint64_t>& learnt = kernel.outcome().new_racy_places;
  if (!std::ranges::binary_search(kernel.rules().racy_places, place) &&
      std::ranges::count(learnt, place) == 0)
    learnt.push_back(place);
}

[[gnu::noinline]] void Runtime::on_use_after_free(Thread& self, std::uintptr_t address,
                                                  const char* deed, std::uintptr_t pc) {
  std::vector<Unfinished> culprits;
  for (const Freed& freed : run_->freed) {
    if (address - freed.begin <= freed.size)
      culprits = {{freed.task, fmt::format("frees {} bytes", freed.size), freed.backtrace}};
  }
  culprits.push_back({self.task.id, deed, backtrace_of(self, pc)});
  kernel.fail("use_after_free", "memory is used after it was freed", std::move(culprits));
}

}  // namespace heddle::detail::plain
