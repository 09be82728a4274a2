#include "memory/happens_before.hpp"

namespace heddle::detail {

HappensBefore::HappensBefore(Execution& run, std::pmr::memory_resource& memory)
    : channels(&memory),
      slots(memory),
      published_at_exit(memory),
      exceptions(memory),
      run_(run),
      memory_(memory),
      tasks_(&memory),
      object_clocks_(&memory) {
  run.observers.add(*this);
}

void HappensBefore::add_task(TaskMemory& task, TaskMemory* parent) {
  if (parent != nullptr) parent->publish(task.clock);
  task.slot = slots.take(task.clock);
  slots.enter(task);
  tasks_.push_back(&task);
}

void HappensBefore::finish_task(TaskMemory& task) {
  const bool was_in_runtime = std::exchange(task.in_runtime, true);
  task.ignoring = {};
  slots.finish(task.slot, task.time);
  task.used_objects.push_back(task.task.self.id);
  release_used_objects(task);
  task.in_runtime = was_in_runtime;
}

void HappensBefore::retire_task(TaskMemory& task) {
  slots.leave(task);
  task.clock.discard();
  task.seen_relaxed.discard();
  task.at_release_fence.discard();
  task.calls = std::pmr::vector<ActiveCall>(&memory_);
}

void HappensBefore::acquire_everything(TaskMemory& self) {
  if (self.ignoring.synchronisation == 0) slots.publish_all(self);
}

void HappensBefore::before_step(const TaskState& task, Op /*next*/) {
  if (TaskMemory& self = memory_of(task); !self.used_objects.empty()) release_used_objects(self);
}

void HappensBefore::on_step(const TaskState& task) {
  TaskMemory& self = memory_of(task);
  if (self.in_runtime) return;
  if (task.pending.op == Op::settle) acquire_everything(self);
  // Two operations of a scenario are no more ordered than two calls from threads would be.
  if (task.pending.op == Op::call || task.pending.op == Op::fence) return;
  // A weak atomic orders only as much as its operations say.
  if (run_.rules.weak_atomics != WeakAtomics::all || !is_atomic_access(task.pending.op))
    use(self, *task.pending.object);
}

void HappensBefore::on_touch(const Object* object, bool /*writes*/) {
  if (!run_.in_task() || object == nullptr) return;
  TaskMemory& self = memory_of(run_.task());
  if (!self.in_runtime && !run_.watches.active() && object != run_.unguarded_data)
    use(self, *object);
}

void HappensBefore::on_catch_up() { acquire_everything(memory_of(run_.task())); }

[[gnu::noinline]] void HappensBefore::use(TaskMemory& self, const Object& object) {
  if (&object == &run_.clock) return;
  self.acquire(clock_of(object.id));
  self.used_objects.push_back(object.id);
}

[[gnu::noinline]] void HappensBefore::release_used_objects(TaskMemory& self) {
  for (const std::uint32_t object : self.used_objects) self.release(clock_of(object));
  self.used_objects.clear();
}

VectorClock& HappensBefore::clock_of(std::uint32_t object) {
  return object_clocks_.try_emplace(object, memory_).first->second;
}

}  // namespace heddle::detail
