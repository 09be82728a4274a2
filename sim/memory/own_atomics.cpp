#include "memory/own_atomics.hpp"

namespace heddle::detail {

void OwnAtomics::begin(Object& object, const AtomicAccess& access) {
  was_in_runtime_ = std::exchange(self().in_runtime, true);
  const Execution& run = memory_.run;
  if (run.watches.active() || run.ended()) return;
  State& state =
      atomics_.try_emplace(object.id, *atomics_.get_allocator().resource()).first->second;
  placed_.emplace(memory_, self(), AtomicParts{object, state.past, state.released}, access,
                  access.op != Op::watch);
}

void OwnAtomics::end(bool wrote) {
  if (placed_) {
    placed_->commit(wrote);
    placed_->release();
    placed_.reset();
  }
  self().in_runtime = was_in_runtime_;
}

void OwnAtomics::fence(std::memory_order order) {
  if (!memory_.run.ended()) memory_.fence(self(), order);
}

UninstrumentedMemory::UninstrumentedMemory(Execution& run) : run_(run) { run.observers.add(*this); }

void UninstrumentedMemory::on_spawn(const TaskState& task) {
  TaskMemory& memory = *std::pmr::polymorphic_allocator<>(&storage_).new_object<TaskMemory>(
      run_.tasks[task.id], storage_);
  memory.in_runtime = false;
  order_.add_task(memory, run_.in_task() ? &order_.memory_of(run_.task()) : nullptr);
}

void UninstrumentedMemory::on_finish(const TaskState& task) {
  order_.finish_task(order_.memory_of(task));
}

}  // namespace heddle::detail
