// What a program tells ThreadSanitizer of its hand-made locks, its fibers and its harmless races.
// Each does what it does there, which for many is nothing.
#include <cstdlib>
#include <cstring>

#include "kernel/waiting.hpp"
#include "memory/benign_races.hpp"
#include "plain/real.hpp"
#include "plain/sync/use.hpp"

using namespace heddle::detail;
using namespace heddle::detail::plain;

namespace {

/// The flags of <sanitizer/tsan_interface.h>.
namespace annotation_flag {
constexpr unsigned linker_init = 1U << 0;
constexpr unsigned read_lock = 1U << 3;
constexpr unsigned try_lock_failed = 1U << 5;
constexpr unsigned recursive_lock = 1U << 6;
constexpr unsigned recursive_unlock = 1U << 7;
constexpr unsigned not_static = 1U << 8;
constexpr unsigned switch_without_sync = 1U << 0;
}  // namespace annotation_flag

/// Each change is 1 to begin ignoring, -1 to end it, or 0.
void change_ignoring(int accesses, int synchronisation) {
  const Call call;
  if (!call) return;
  const auto change = [](std::uint32_t& depth, int by) {
    if (by >= 0 || depth != 0) depth += static_cast<std::uint32_t>(by);
  };
  change(call->ignoring.accesses, accesses);
  change(call->ignoring.synchronisation, synchronisation);
  call->memory.races.update_fast_shadow(*call);
}

void annotate_acquire(const void* address) {
  const Call call;
  if (!call) return;
  const Location& location = call->memory.races.location_at(address, "atomic");
  call->acquire(location.released);
  if (location.annotated != nullptr) call->acquire(location.annotated->released);
}

void annotate_release(const void* address) {
  const Call call;
  if (!call) return;
  call->release(call->memory.races.location_at(address, "atomic").released);
  call->release(call->memory.races.annotated_at(address).released);
}

void annotate_benign(const void* address, std::size_t size) {
  const Call call;
  const auto begin = reinterpret_cast<std::uintptr_t>(address);
  allow_races(begin, begin + size);
}

void annotate_creation(const void* lock, unsigned flags, std::uintptr_t pc) {
  const Call call;
  if (!call) return;
  Annotated& state = call->memory.races.annotated_at(lock);
  state.is_static = (flags & annotation_flag::linker_init) != 0;
  state.is_not_static = (flags & annotation_flag::not_static) != 0;
  if (!state.is_static) call->memory.races.access(*call, lock, 1, Mode::write, pc);
}

void annotate_destruction(const void* lock, unsigned flags, std::uintptr_t pc) {
  const Call call;
  if (!call) return;
  Annotated& state = call->memory.races.annotated_at(lock);
  if (state.is_static || ((flags & annotation_flag::linker_init) != 0 && !state.is_not_static))
    return;
  call->memory.races.access(*call, lock, 1, Mode::write, pc);
  state.released.clear();
  state.released_by_readers.clear();
  state.depth = 0;
}

void annotate_lock(const void* lock, bool writes, int depth, std::uintptr_t pc) {
  const Call call;
  if (!call) return;
  Annotated& state = call->memory.races.annotated_at(lock);
  call->memory.races.access(*call, lock, 1, Mode::atomic_read, pc);
  call->acquire(state.released);
  if (!writes) return;
  call->acquire(state.released_by_readers);
  state.depth += depth;
}

/// Gives the number of times that a writer has let go of it.
int annotate_unlock(const void* lock, bool writes, bool wholly, std::uintptr_t pc) {
  const Call call;
  if (!call) return 0;
  Annotated& state = call->memory.races.annotated_at(lock);
  call->memory.races.access(*call, lock, 1, Mode::atomic_read, pc);
  call->release(writes ? state.released : state.released_by_readers);
  const int levels = !writes ? 0 : wholly ? state.depth : std::min(state.depth, 1);
  state.depth -= levels;
  return levels;
}

void* current_fiber() {
  // Outside a run, a handle need only be there.
  static constinit char unobserved = 0;
  const Call call;
  if (!call) return &unobserved;
  if (call->fiber == nullptr) call->fiber = &*call;
  return const_cast<void*>(call->fiber);
}

struct InvisibleBarrier : SyncState {
  TaskList waiters{};
  std::uint64_t arrived = 0;
};

}  // namespace

extern "C" {

void __tsan_acquire(void* address) { annotate_acquire(address); }
void __tsan_release(void* address) { annotate_release(address); }
void __tsan_ignore_thread_begin() { change_ignoring(1, 0); }
void __tsan_ignore_thread_end() { change_ignoring(-1, 0); }
void __tsan_flush_memory() {}

// What a lock does to its own insides is not looked at.
void __tsan_mutex_create(void* lock, unsigned flags) {
  annotate_creation(lock, flags, HEDDLE_CALLER);
}
void __tsan_mutex_destroy(void* lock, unsigned flags) {
  annotate_destruction(lock, flags, HEDDLE_CALLER);
}
void __tsan_mutex_pre_lock(void* /*lock*/, unsigned /*flags*/) { change_ignoring(1, 1); }
void __tsan_mutex_post_lock(void* lock, unsigned flags, int depth) {
  change_ignoring(-1, -1);
  if ((flags & annotation_flag::try_lock_failed) != 0) return;
  annotate_lock(lock, (flags & annotation_flag::read_lock) == 0,
                (flags & annotation_flag::recursive_lock) != 0 ? depth : 1, HEDDLE_CALLER);
}
int __tsan_mutex_pre_unlock(void* lock, unsigned flags) {
  const int levels =
      annotate_unlock(lock, (flags & annotation_flag::read_lock) == 0,
                      (flags & annotation_flag::recursive_unlock) != 0, HEDDLE_CALLER);
  change_ignoring(1, 1);
  return levels;
}
void __tsan_mutex_post_unlock(void* /*lock*/, unsigned /*flags*/) { change_ignoring(-1, -1); }
void __tsan_mutex_pre_signal(void* /*lock*/, unsigned /*flags*/) { change_ignoring(1, 1); }
void __tsan_mutex_post_signal(void* /*lock*/, unsigned /*flags*/) { change_ignoring(-1, -1); }
void __tsan_mutex_pre_divert(void* /*lock*/, unsigned /*flags*/) { change_ignoring(-1, -1); }
void __tsan_mutex_post_divert(void* /*lock*/, unsigned /*flags*/) { change_ignoring(1, 1); }

void* __tsan_get_current_fiber() { return current_fiber(); }
void* __tsan_create_fiber(unsigned /*flags*/) {
  void* handle = std::malloc(1);
  if (const Call call; call) call->memory.fibers.create(*call, handle);
  return handle;
}
void __tsan_destroy_fiber(void* handle) {
  if (const Call call; call) call->memory.fibers.destroy(handle);
  std::free(handle);
}
void __tsan_switch_to_fiber(void* handle, unsigned flags) {
  current_fiber();
  const Call call;
  if (!call) return;
  call->memory.fibers.switch_to(*call, handle, (flags & annotation_flag::switch_without_sync) == 0);
  call->memory.races.update_fast_shadow(*call);
}
void __tsan_set_fiber_name(void* /*handle*/, const char* /*name*/) {}

// Holds threads up without ordering them. The low half counts the parties, and outside a run the
// high half counts the arrivals.
void __tsan_testonly_barrier_init(std::uint64_t* barrier, unsigned parties) { *barrier = parties; }
void __tsan_testonly_barrier_wait(std::uint64_t* barrier) {
  constexpr std::uint64_t one_arrival = std::uint64_t{1} << 32;
  const std::uint64_t parties = __atomic_load_n(barrier, __ATOMIC_RELAXED) % one_arrival;
  const Call call;
  if (!call) {
    const std::uint64_t round =
        __atomic_fetch_add(barrier, one_arrival, __ATOMIC_SEQ_CST) / one_arrival / parties;
    while (__atomic_load_n(barrier, __ATOMIC_SEQ_CST) / one_arrival / parties == round)
      sched_yield();
    return;
  }
  Location& location = call->memory.races.location_at(barrier, "barrier");
  auto& state = state_at<InvisibleBarrier>(*call, location);
  location.core.step(Op::wait);
  if (++state.arrived % parties == 0) return notify_all(call->run, state.waiters);
  wait_in(call->run, state.waiters, location.core.object(), Op::wake, never);
}

// The dynamic annotations. Programs often bring empty ones of their own.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define HEDDLE_ANNOTATION(name, ...) \
  [[gnu::weak]] void name(const char* /*file*/, int /*line*/ __VA_OPT__(, ) __VA_ARGS__)
// NOLINTEND(bugprone-macro-parentheses)

HEDDLE_ANNOTATION(AnnotateHappensBefore, void* address) { annotate_release(address); }
HEDDLE_ANNOTATION(AnnotateHappensAfter, void* address) { annotate_acquire(address); }
HEDDLE_ANNOTATION(WTFAnnotateHappensBefore, void* address) { annotate_release(address); }
HEDDLE_ANNOTATION(WTFAnnotateHappensAfter, void* address) { annotate_acquire(address); }

// To ignore either reads or writes is to ignore both.
HEDDLE_ANNOTATION(AnnotateIgnoreReadsBegin, ) { change_ignoring(1, 0); }
HEDDLE_ANNOTATION(AnnotateIgnoreReadsEnd, ) { change_ignoring(-1, 0); }
HEDDLE_ANNOTATION(AnnotateIgnoreWritesBegin, ) { change_ignoring(1, 0); }
HEDDLE_ANNOTATION(AnnotateIgnoreWritesEnd, ) { change_ignoring(-1, 0); }
HEDDLE_ANNOTATION(AnnotateIgnoreSyncBegin, ) { change_ignoring(0, 1); }
HEDDLE_ANNOTATION(AnnotateIgnoreSyncEnd, ) { change_ignoring(0, -1); }

HEDDLE_ANNOTATION(AnnotateBenignRace, void* address, const char* /*why*/) {
  annotate_benign(address, 1);
}
HEDDLE_ANNOTATION(AnnotateBenignRaceSized, void* address, std::size_t size, const char* /*why*/) {
  annotate_benign(address, size);
}
HEDDLE_ANNOTATION(WTFAnnotateBenignRaceSized, void* address, std::size_t size,
                  const char* /*why*/) {
  annotate_benign(address, size);
}

HEDDLE_ANNOTATION(AnnotateRWLockCreate, void* lock) { annotate_creation(lock, 0, HEDDLE_CALLER); }
HEDDLE_ANNOTATION(AnnotateRWLockCreateStatic, void* lock) {
  annotate_creation(lock, annotation_flag::linker_init, HEDDLE_CALLER);
}
HEDDLE_ANNOTATION(AnnotateRWLockDestroy, void* lock) {
  annotate_destruction(lock, 0, HEDDLE_CALLER);
}
// Headers declare `writes` as an int or as a long.
HEDDLE_ANNOTATION(AnnotateRWLockAcquired, void* lock, int writes) {
  annotate_lock(lock, writes != 0, 1, HEDDLE_CALLER);
}
HEDDLE_ANNOTATION(AnnotateRWLockReleased, void* lock, int writes) {
  annotate_unlock(lock, writes != 0, false, HEDDLE_CALLER);
}

#define HEDDLE_IGNORED(name) \
  HEDDLE_ANNOTATION(name, ) {}
// clang-format off
HEDDLE_IGNORED(AnnotateCondVarSignal) HEDDLE_IGNORED(AnnotateCondVarSignalAll)
HEDDLE_IGNORED(AnnotateCondVarWait) HEDDLE_IGNORED(AnnotateEnableRaceDetection)
HEDDLE_IGNORED(AnnotateExpectRace) HEDDLE_IGNORED(AnnotateFlushExpectedRaces)
HEDDLE_IGNORED(AnnotateFlushState) HEDDLE_IGNORED(AnnotateMemoryIsInitialized)
HEDDLE_IGNORED(AnnotateMemoryIsUninitialized) HEDDLE_IGNORED(AnnotateMutexIsNotPHB)
HEDDLE_IGNORED(AnnotateMutexIsUsedAsCondVar) HEDDLE_IGNORED(AnnotateNewMemory)
HEDDLE_IGNORED(AnnotateNoOp) HEDDLE_IGNORED(AnnotatePCQCreate)
HEDDLE_IGNORED(AnnotatePCQDestroy) HEDDLE_IGNORED(AnnotatePCQGet)
HEDDLE_IGNORED(AnnotatePCQPut) HEDDLE_IGNORED(AnnotatePublishMemoryRange)
HEDDLE_IGNORED(AnnotateUnpublishMemoryRange) HEDDLE_IGNORED(AnnotateThreadName)
HEDDLE_IGNORED(AnnotateTraceMemory)
    // clang-format on

    [[gnu::weak]] int RunningOnValgrind() {
  return 0;
}
[[gnu::weak]] double ValgrindSlowdown() { return 10; }
[[gnu::weak]] const char* ThreadSanitizerQuery(const char* query) {
  return std::strcmp(query, "pure_happens_before") == 0 ? "1" : "0";
}

}  // extern "C"
