// Runs unmodified threaded code on the kernel. The other files in this folder replace the C
// library's functions and the sanitizer's hooks, and come here when they are called within a run.
#pragma once

#include <pthread.h>

#include <functional>
#include <heddle/mutex.hpp>
#include <map>
#include <memory_resource>
#include <optional>
#include <tuple>

#include "kernel/kernel.hpp"
#include "plain/host.hpp"
#include "plain/shadow.hpp"
#include "plain/watchdog.hpp"

namespace heddle::detail::plain {

class Runtime;

/// The state behind an address that threads synchronise on. The program's own bytes hold none of
/// it, so every run starts with every lock free.
struct Sync {
  Sync(std::uintptr_t its_address, const char* kind, std::pmr::memory_resource& memory)
      : address(its_address), clock(memory), readers_clock(memory), object(kind, nullptr) {
    object.key = address;
  }

  std::uintptr_t address;
  Sync* next = nullptr;
  VectorClock clock;
  VectorClock readers_clock;

  void* primitive = nullptr;  ///< One of heddle's own, for a lock, a condition or a semaphore.
  const char* primitive_kind = nullptr;
  const struct Thread* owner = nullptr;
  const Sync* partner = nullptr;  ///< The mutex that a condition was last waited on with.
  std::uint32_t users = 0;        ///< Threads that are inside a call on it.
  std::uint32_t count = 0;
  std::uint32_t arrived = 0;
  std::optional<std::uint64_t> value;  ///< Of an atomic, as instrumented code last left it.
  TaskList waiters{};
  Object object;
};

struct Thread {
  Thread(Runtime& its_runtime, TaskState& its_task, TlsBlock& its_block,
         std::pmr::memory_resource& memory)
      : runtime(its_runtime),
        task(its_task),
        block(its_block),
        clock(memory),
        unfenced(memory),
        fenced(memory),
        calls(&memory),
        destructors(&memory),
        used(&memory) {}

  void acquire(const VectorClock& from) { clock.join(from); }
  void release(VectorClock& to) {
    to.join(clock);
    time = clock.tick(task.id);
  }

  /// The stack is in use down to the caller.
  [[gnu::always_inline]] void note_frame() {
    lowest_frame =
        std::min(lowest_frame, reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0)));
  }

  Runtime& runtime;
  TaskState& task;
  TlsBlock& block;
  /// It is running heddle's code, whose own calls and accesses are not the program's.
  bool busy = true;
  bool busy_before_observing = false;
  bool keeps_calls = false;
  /// The shadow, unless every access must go the long way.
  const Shadow* shortcut = nullptr;
  TaskId id = 0;
  std::uint32_t time = 0;  ///< Its own entry in `clock`.
  bool joinable = false;
  void* result = nullptr;

  VectorClock clock;
  VectorClock unfenced;  ///< What relaxed loads have seen, for an acquire fence to take.
  VectorClock fenced;    ///< As of the last release fence, for relaxed stores to publish.
  std::uintptr_t lowest_frame = UINTPTR_MAX;
  std::pmr::vector<std::uintptr_t> calls;
  std::pmr::vector<std::pair<void (*)(void*), void*>> destructors;
  std::pmr::vector<std::uint32_t> used;  ///< heddle's own objects, since its last step.

  const void* polled = nullptr;  ///< What it has loaded, and nothing else, `polls` times.
  std::uint32_t polls = 0;
  std::uint64_t polled_at = 0;
  const std::uint32_t* futex = nullptr;
  std::optional<Rng> entropy;
};

/// Null outside the tasks of a run.
[[gnu::tls_model("initial-exec")]] extern constinit thread_local Thread* this_thread;

enum class FrameKind : std::uint8_t { ordinary, suppressed, destructor };

class Runtime final : public Extension {
 public:
  using Classifier = std::function<FrameKind(std::uintptr_t return_address)>;

  Runtime(Kernel& its_kernel, Classifier classify)
      : kernel(its_kernel), host(Host::own()), classify_(std::move(classify)) {}

  // runtime.cpp

  Sync& sync_at(const volatile void* address, const char* kind) {
    const auto number = reinterpret_cast<std::uintptr_t>(address);
    Word& word = run_->shadow.word_at(number);
    for (Sync* sync = word.syncs; sync != nullptr; sync = sync->next) {
      if (sync->address == number) return *sync;
    }
    return add_sync(word, number, kind);
  }
  /// The primitive behind `sync`, made from `arguments` on first use.
  template <class Primitive, class... Args>
  Primitive& primitive_of(Sync& sync, const char* kind, Args... arguments) {
    if (sync.primitive_kind != kind) {
      // Its key comes from its address, since which thread gets here first depends on the schedule.
      TaskState& maker = kernel.task();
      const std::uint64_t key = std::exchange(maker.key, sync.address);
      const std::uint32_t made = std::exchange(maker.objects_made, 0);
      sync.primitive =
          std::pmr::polymorphic_allocator<>(&run_->memory).new_object<Primitive>(arguments...);
      maker.key = key;
      maker.objects_made = made;
      sync.primitive_kind = kind;
    }
    return *static_cast<Primitive*>(sync.primitive);
  }

  /// The joinable or running thread with this id, if there is one.
  Thread* thread_of(pthread_t id);
  void retire(Thread& thread);
  void outlive_other_threads(Thread& self);
  /// Runs the calling thread's thread-local destructors, as the program's own code.
  static void run_destructors(Thread& self);
  static void call_at_exit(void (*function)(void*), void* argument);
  /// What prebuilt code may have published, unseen, as threads ended.
  const VectorClock& published_at_exit() { return run_->published_at_exit; }
  /// For synchronisation that happened where it could not be seen.
  void acquire_everything(Thread& self);
  VectorClock& exceptions_clock() { return run_->exceptions; }
  /// What tells threads that run the same code from others.
  std::uintptr_t code_of(void* (*routine)(void*), const void* argument);
  [[noreturn]] void give_up(std::string_view call);

  // races.cpp

  void access(Thread& self, const volatile void* address, std::size_t size, Mode mode,
              std::uintptr_t pc);
  /// The same, and a step first if accesses from `pc` are known to race.
  void plain_access(Thread& self, const volatile void* address, std::size_t size, Mode mode,
                    std::uintptr_t pc);
  void check_not_freed(Thread& self, const void* address, bool writes, std::uintptr_t pc) {
    if (host.arena.is_freed(address)) [[unlikely]]
      on_use_after_free(self, reinterpret_cast<std::uintptr_t>(address),
                        writes ? "writes to it" : "uses it", pc);
  }
  /// Only a lock that can fail can tell whether another thread is just about to unlock. So
  /// unlocking becomes a step, like a racing access, once the program has been seen to try one.
  [[nodiscard]] bool unlocking_is_a_step() const {
    const auto& places = kernel.rules().racy_places;
    return !places.empty() && places.front() == every_unlock;
  }
  void on_try_lock() { learn(every_unlock); }
  void on_free(Thread& self, void* block, std::size_t size, std::uintptr_t pc);
  void forget(std::uintptr_t begin, std::uintptr_t end) { run_->shadow.forget(begin, end); }

  Kernel& kernel;
  Host& host;

 private:
  struct Freed {
    std::uintptr_t begin;
    std::size_t size;
    TaskId task;
    std::uint32_t backtrace;
  };

  /// All that lasts one run. It is dropped whole, with no destructor run.
  struct Run {
    Run(std::pmr::memory_resource& its_memory, Shadow& its_shadow)
        : memory(its_memory), shadow(its_shadow) {}
    std::pmr::memory_resource& memory;
    Shadow& shadow;
    std::pmr::vector<Thread*> threads{&memory};
    std::pmr::vector<Thread*> by_block{&memory};
    std::pmr::map<std::byte*, std::uintptr_t> used_stacks{&memory};
    std::pmr::map<std::uint32_t, VectorClock> object_clocks{&memory};
    VectorClock exceptions{memory};
    VectorClock published_at_exit{memory};
    // Only for the run that is written down.
    std::pmr::map<std::tuple<std::uintptr_t, std::uintptr_t, TaskId>, std::uint32_t> backtraces{
        &memory};
    std::pmr::vector<Freed> freed{&memory};
  };

  void begin_run() override;
  void end_run() override;
  void on_spawn(TaskState& task, const TaskState* parent) override;
  void on_start() override;
  void on_exit() override;
  void before_step() override;
  void on_use(const Object& object, Op op) override;
  void on_observe(bool begins) override;
  void on_hold() override;
  [[nodiscard]] const Shadow* shortcut_for(const Thread& thread) const;
  std::string remark_on(const TaskState& task) override;
  Sync& add_sync(Word& word, std::uintptr_t address, const char* kind);
  VectorClock& clock_of(std::uint32_t object);

  void on_race(Thread& self, std::uintptr_t word, const Access& later, const Access& earlier,
               const char* deed);
  [[noreturn]] void on_use_after_free(Thread& self, std::uintptr_t address, const char* deed,
                                      std::uintptr_t pc);
  static constexpr std::uint64_t every_unlock = 0;
  void learn(std::uint64_t place);
  bool excused(const Access& later, const Access& earlier);
  std::uint32_t backtrace_of(const Thread& self, std::uintptr_t pc);

  Classifier classify_;
  Watchdog watchdog_{kernel};
  Run* run_ = nullptr;
  std::uintptr_t library_routine_ = 0;
};

/// Stands at the top of each replaced function. It is false where the real function should be
/// called: outside a run, within heddle's own code, and in a RapidCheck generator.
class Call {
 public:
  Call() : self(this_thread) {
    if (self == nullptr || self->busy || self->runtime.kernel.holding()) {
      self = nullptr;
      return;
    }
    self->busy = true;
    was_in_plain_call_ = std::exchange(self->task.in_plain_call, true);
  }
  Call(const Call&) = delete;
  Call& operator=(const Call&) = delete;
  ~Call() {
    if (self == nullptr) return;
    self->busy = false;
    self->task.in_plain_call = was_in_plain_call_;
  }

  explicit operator bool() const { return self != nullptr; }
  Runtime* operator->() const { return &self->runtime; }

  Thread* self;

 private:
  bool was_in_plain_call_ = false;
};

/// Sets up the calling OS thread's `Host`.
void prepare_thread();

/// Whether the code at `address` was compiled with heddle's instrumentation.
bool is_instrumented(std::uintptr_t address);
/// Whether it belongs to some other library than the C and C++ runtimes and heddle's own.
bool is_foreign(std::uintptr_t address);
/// A number for the code at `address` that address randomisation does not change.
std::uint64_t place_of(std::uintptr_t address);

/// A time of the given clock as one of the kernel's.
Nanos kernel_time(Kernel& kernel, clockid_t clock, const timespec& time);
inline Deadline deadline_at(Nanos time) { return Clock::time_point(Clock::duration(time)); }

/// The destructors of `pthread_key_create`.
void run_key_destructors();
void clear_keys();

}  // namespace heddle::detail::plain
