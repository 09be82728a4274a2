#include "plain/runtime.hpp"

#include <fmt/format.h>

#include "plain/real.hpp"
#include "plain/shared_heap.hpp"

namespace heddle::detail::plain {
namespace {

/// libstdc++ counts the threads in `atomic::wait`, and all that is built on it, in a static table.
/// Those of a failed run never leave, and would make later runs take other steps.
void forget_library_waiters() {
#if defined(_GLIBCXX_RELEASE) && _GLIBCXX_RELEASE < 16
  constexpr std::uintptr_t slots = 16;
  for (std::uintptr_t slot = 0; slot < slots; ++slot) {
    std::__detail::__waiter_pool_base::_S_for(reinterpret_cast<const void*>(slot << 2))._M_wait = 0;
  }
#endif
}

Thread& thread_behind(const TaskState& task) { return *static_cast<Thread*>(task.thread); }

}  // namespace

constinit thread_local Thread* this_thread = nullptr;

void Runtime::begin_run() {
  std::pmr::memory_resource& memory = host.empty_scratch();
  run_ = std::pmr::polymorphic_allocator<>(&memory).new_object<Run>(memory, host.blank_shadow());
  host.blocks.give_back_all();
}

void Runtime::end_run() {
  host.arena.end_run();
  if (kernel.outcome().cut_short && !in_forked_run()) forget_library_waiters();
}

void Runtime::on_spawn(TaskState& task, const TaskState* parent) {
  // What the C library allocates for a real thread must outlive the run.
  Thread* const spawner = std::exchange(this_thread, nullptr);
  TlsBlock* block = host.blocks.take();
  this_thread = spawner;
  if (block == nullptr) give_up("pthread_create, for more threads at once than this system allows");

  block->reset();
  if (block->index < run_->by_block.size()) {
    for (const TlsBlock::Segment& segment :
         std::span(block->segments).first(block->segment_count)) {
      const auto begin = reinterpret_cast<std::uintptr_t>(segment.memory.data());
      forget(begin, begin + segment.memory.size());
    }
    const auto error = reinterpret_cast<std::uintptr_t>(&block->own_copy_of(errno));
    forget(error, error + sizeof(int));
  } else {
    run_->by_block.push_back(nullptr);
  }
  const Stack stack = task.fiber.stack;
  if (const auto used = run_->used_stacks.find(stack.data()); used != run_->used_stacks.end()) {
    forget(used->second, reinterpret_cast<std::uintptr_t>(stack.data() + stack.size()));
  }

  auto* thread = std::pmr::polymorphic_allocator<>(&run_->memory)
                     .new_object<Thread>(*this, task, *block, run_->memory);
  thread->keeps_calls = kernel.journal() != nullptr && kernel.journal()->traced();
  if (parent != nullptr) thread_behind(*parent).release(thread->clock);
  thread->id = task.id;
  thread->time = thread->clock.tick(task.id);
  thread->shortcut = shortcut_for(*thread);
  run_->threads.push_back(thread);
  run_->by_block[block->index] = thread;
  task.thread = thread;
  task.fiber.tls = block->base;
  block->own_copy_of(this_thread) = thread;
  block->own_copy_of(running_kernel) = &kernel;
}

void Runtime::on_start() {
  clear_keys();
  this_thread->busy = false;
}

void Runtime::run_destructors(Thread& self) {
  while (!self.destructors.empty()) {
    const auto [destroy, object] = self.destructors.back();
    self.destructors.pop_back();
    call_at_exit(destroy, object);
  }
}

void Runtime::call_at_exit(void (*function)(void*), void* argument) {
  Thread& self = *this_thread;
  if (!is_instrumented(reinterpret_cast<std::uintptr_t>(function)))
    self.release(self.runtime.run_->published_at_exit);
  function(argument);
}

void Runtime::on_exit() {
  Thread& self = *this_thread;
  run_destructors(self);
  run_key_destructors();
  self.used.push_back(self.task.self.id);
  before_step();
  self.busy = true;
  const Stack stack = self.task.fiber.stack;
  constexpr std::uintptr_t red_zone = 4096;
  self.note_frame();
  run_->used_stacks[stack.data()] =
      std::max(self.lowest_frame - red_zone, reinterpret_cast<std::uintptr_t>(stack.data()));
  if (!self.joinable) retire(self);
}

Thread* Runtime::thread_of(pthread_t id) {
  for (Thread* thread : run_->by_block) {
    if (thread != nullptr && reinterpret_cast<pthread_t>(thread->block.base) == id) return thread;
  }
  return nullptr;
}

void Runtime::outlive_other_threads(Thread& self) {
  // More may be started meanwhile.
  for (std::size_t index = 0; index < run_->threads.size(); ++index) {
    TaskState& other = run_->threads[index]->task;
    if (&other != &self.task) kernel.step(other.self, Op::join, other.ended);
  }
  acquire_everything(self);
}

void Runtime::retire(Thread& thread) {
  run_->by_block[thread.block.index] = nullptr;
  host.blocks.give_back(thread.block);
}

VectorClock& Runtime::clock_of(std::uint32_t object) {
  return run_->object_clocks.try_emplace(object, run_->memory).first->second;
}

// heddle's own primitives are inlined into instrumented code, which touches their insides after
// the step. So each use acquires at once, and releases only when the task's stretch is over.
void Runtime::on_use(const Object& object, Op op) {
  Thread* self = this_thread;
  if (self == nullptr || self->busy) return;
  if (op == Op::settle) acquire_everything(*self);
  // Two operations of a scenario are no more ordered than two calls from threads would be.
  if (object.id == clock_id || op == Op::call) return;
  self->acquire(clock_of(object.id));
  self->used.push_back(object.id);
  self->task.has_used_objects = true;
}

void Runtime::before_step() {
  Thread& self = *this_thread;
  for (const std::uint32_t object : self.used) self.release(clock_of(object));
  self.used.clear();
  self.task.has_used_objects = false;
}

void Runtime::on_observe(bool begins) {
  Thread& self = *this_thread;
  if (begins) self.busy_before_observing = self.busy;
  self.busy = !begins && self.busy_before_observing;
  self.shortcut = shortcut_for(self);
}

void Runtime::on_hold() {
  if (this_thread != nullptr) this_thread->shortcut = shortcut_for(*this_thread);
}

const Shadow* Runtime::shortcut_for(const Thread& thread) const {
  const bool no_racy_place = kernel.rules().racy_places.size() == (unlocking_is_a_step() ? 1 : 0);
  const bool watched = !kernel.observing() && !kernel.holding();
  return no_racy_place && watched && !thread.keeps_calls ? &run_->shadow : nullptr;
}

void Runtime::acquire_everything(Thread& self) {
  for (Thread* other : run_->threads) {
    if (other != &self) other->release(self.clock);
  }
}

Sync& Runtime::add_sync(Word& word, std::uintptr_t address, const char* kind) {
  Sync* sync = std::pmr::polymorphic_allocator<>(&run_->memory)
                   .new_object<Sync>(address, kind, run_->memory);
  sync->next = std::exchange(word.syncs, sync);
  return *sync;
}

std::string Runtime::remark_on(const TaskState& task) {
  const std::uint32_t* futex = thread_behind(task).futex;
  return futex != nullptr && *futex != 0 && *futex < 0x8000'0000 ? ", whose value is no longer 0"
                                                                 : "";
}

// Every std::thread starts in one routine of the library's, and its state's vtable says what it
// runs.
std::uintptr_t Runtime::code_of(void* (*routine)(void*), const void* argument) {
  const auto code = reinterpret_cast<std::uintptr_t>(routine);
  if (argument == nullptr ||
      (code != library_routine_ && (is_instrumented(code) || is_foreign(code))))
    return code;
  library_routine_ = code;
  return *static_cast<const std::uintptr_t*>(argument);
}

void Runtime::give_up(std::string_view call) {
  kernel.end_quietly(
      Ending::uncontrolled,
      fmt::format("{} called {}, which heddle cannot control. Replace it with a stub for the test.",
                  kernel.task().name, call));
  std::abort();
}

}  // namespace heddle::detail::plain
