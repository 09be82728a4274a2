#include "kernel/scheduler.hpp"

#include <algorithm>
#include <map>

namespace heddle::detail {

void Scheduler::count(TaskState& task) {
  task.scheduling.counted_at_gate = !task.pending.interrupted && !task.scheduling.paused;
  task.pending.gate->ready += task.scheduling.counted_at_gate ? 1 : 0;
  runnable_ += task.runnable() ? 1 : 0;
}

void Scheduler::uncount(TaskState& task) {
  task.pending.gate->ready -= std::exchange(task.scheduling.counted_at_gate, false) ? 1 : 0;
  runnable_ -= task.runnable() ? 1 : 0;
}

void Scheduler::make_ready(TaskState& task) {
  task.scheduling.status = TaskStatus::ready;
  ++ready_;
  count(task);
  strategy_->on_ready(task);
}

void Scheduler::park(TaskState& task) {
  task.scheduling.status = TaskStatus::parked;
  if (task.pending.gate != &shut_gate_) storage_.parked.add(task.pending.gate->parked, task);
}

void Scheduler::unpark(TaskState& task) {
  if (task.pending.gate != &shut_gate_) storage_.parked.remove(task.pending.gate->parked, task);
}

TaskState* Scheduler::pick() {
  while (true) {
    HEDDLE_INVARIANT(runnable_ != 0);
    all_runnable_ = runnable_ == ready_;
    TaskState* task = strategy_->pick_task(all_runnable_);
    if (task == nullptr) [[unlikely]]
      return nullptr;
    --ready_;
    uncount(*task);
    if (task->runnable()) {
      task->scheduling.status = TaskStatus::running;
      return task;
    }
    if (task->finished()) {
      --withdrawn_;
    } else {
      park(*task);
    }
  }
}

void Scheduler::replace_strategy(Strategy& next) {
  for (std::uint32_t moved = 0; moved < ready_; ++moved)
    next.on_ready(*strategy_->pick_task(all_runnable_));
  set_strategy(next);
}

void Scheduler::set_strategy(Strategy& next) {
  strategy_ = &next;
  sampling_rng_ = next.sampling_rng();
  follows_lone_steps_ = next.follows_lone_steps();
}

void Scheduler::interrupt(TaskState& task) {
  change_pending_step(task, [&] { task.pending.interrupted = true; });
  if (task.scheduling.status != TaskStatus::parked) return;
  unpark(task);
  make_ready(task);
}

void Scheduler::set_paused(TaskState& task, bool paused) {
  change_pending_step(task, [&] { task.scheduling.paused = paused; });
  if (task.scheduling.status != TaskStatus::parked || !task.runnable()) return;
  unpark(task);
  make_ready(task);
}

void Scheduler::withdraw(TaskState& task) {
  switch (task.scheduling.status) {
    case TaskStatus::parked:
      unpark(task);
      break;
    case TaskStatus::ready:
      uncount(task);
      ++withdrawn_;
      break;
    case TaskStatus::spinning:
      std::erase(spinners_, &task);
      break;
    default:
      break;
  }
  dequeue(task);
}

void Scheduler::open_for_all(Gate& gate) {
  change_gate(gate, true);
  if (!gate.parked.empty()) wake_all(gate);
}

[[gnu::noinline]] void Scheduler::wake_some(Gate& gate) {
  constexpr std::size_t crowd = 128;
  if (storage_.parked[gate.parked].size() <= crowd || !strategy_samples()) return wake_all(gate);
  if (gate.ready == 0) make_ready(storage_.parked.draw(gate.parked, *sampling_rng_));
}

void Scheduler::wake_all(Gate& gate) {
  for (TaskState* task : storage_.parked[gate.parked]) {
    task->pending.woken_by = log_.steps();
    make_ready(*task);
  }
  storage_.parked.clear(gate.parked);
}

void Scheduler::enqueue(TaskList& queue, TaskState& task) {
  task.scheduling.wait_queue = &queue;
  storage_.wait_queues.add(queue, task);
}

void Scheduler::dequeue(TaskState& task) {
  if (TaskList* queue = std::exchange(task.scheduling.wait_queue, nullptr))
    storage_.wait_queues.remove(*queue, task);
}

bool Scheduler::finish_step(TaskState& task) {
  if (effect_ != Effect::progress)
    return spin_.count(task.scheduling.spin, effect_, task.pending.op, task.pending.object_id);
  spin_.progress();
  if (!spinners_.empty()) [[unlikely]]
    release_spinners();
  return false;
}

[[gnu::noinline]] void Scheduler::hold_spinner(TaskState& task) {
  task.scheduling.status = TaskStatus::spinning;
  spinners_.push_back(&task);
  observers_.notify(&StepObserver::on_spin);
}

[[gnu::noinline]] void Scheduler::release_spinners() {
  for (TaskState* task : spinners_) make_ready(*task);
  spinners_.clear();
}

void Scheduler::check_invariants(const TaskTable& tasks) const {
  std::uint32_t ready = 0;
  std::uint32_t runnable = 0;
  std::uint32_t running = 0;
  std::uint32_t unfinished = 0;
  std::size_t spinning = 0;
  std::map<const Gate*, std::uint32_t> ready_at;
  for (TaskId id = 0; id < tasks.size(); ++id) {
    const TaskState& task = tasks[id];
    const SchedulingState& state = task.scheduling;
    const Gate* gate = task.pending.gate;
    const bool is_ready = state.status == TaskStatus::ready;
    HEDDLE_INVARIANT(state.counted_at_gate ==
                     (is_ready && !task.pending.interrupted && !state.paused));
    HEDDLE_INVARIANT(state.wait_queue == nullptr ||
                     waiters(*state.wait_queue)[state.wait_queue_slot] == &task);
    HEDDLE_INVARIANT(task.ended.open == task.finished());
    HEDDLE_INVARIANT(!task.finished() || (!task.has_timer && state.wait_queue == nullptr));
    if (task.finished()) continue;
    ++unfinished;
    running += task.running() ? 1 : 0;
    if (task.running()) continue;

    HEDDLE_INVARIANT(task.pending.object != nullptr && task.pending.object->pending != 0);
    HEDDLE_INVARIANT(task.has_timer || task.pending.interrupted || task.pending.deadline == never);
    ready += is_ready ? 1 : 0;
    runnable += is_ready && task.runnable() ? 1 : 0;
    ready_at[gate] += state.counted_at_gate ? 1 : 0;
    if (state.status == TaskStatus::spinning) {
      ++spinning;
      HEDDLE_INVARIANT(std::ranges::count(spinners_, &task) == 1);
    } else if (state.status == TaskStatus::parked) {
      // It may be left at an open gate only as one of a crowd, which goes through one by one.
      HEDDLE_INVARIANT(state.paused ||
                       (!task.pending.interrupted && (!gate->open || strategy_samples())));
      HEDDLE_INVARIANT(gate == &shut_gate_ ||
                       storage_.parked[gate->parked][state.parked_slot] == &task);
    }
  }
  HEDDLE_INVARIANT(running <= 1);
  HEDDLE_INVARIANT(unfinished == tasks.unfinished_count());
  HEDDLE_INVARIANT(ready + withdrawn_ == ready_);
  HEDDLE_INVARIANT(runnable == runnable_);
  HEDDLE_INVARIANT(spinning == spinners_.size());
  HEDDLE_INVARIANT(open_gate_.open && !shut_gate_.open);
  for (const auto& [gate, counted] : ready_at) HEDDLE_INVARIANT(gate->ready == counted);
}

}  // namespace heddle::detail
