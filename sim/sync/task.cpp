#include <atomic>
#include <heddle/task.hpp>
#include <heddle/task_local.hpp>
#include <stdexcept>

#include "kernel/cancellation.hpp"
#include "kernel/spawning.hpp"
#include "kernel/waiting.hpp"

namespace heddle {

using detail::Execution;
using detail::Op;
using detail::TaskState;

Task detail::start_task(std::string_view name, const Closure& closure) {
  Execution& run = Execution::current("spawn");
  Task task;
  task.state_ = &spawn_task(run, name, closure);
  task.run_ = run.id();
  return task;
}

TaskState* detail::state_of(const Task& task) {
  if (task.state_ == nullptr) throw std::logic_error("this heddle::Task holds no task");
  if (task.run_ != Execution::current("Task").id()) {
    throw std::logic_error("this heddle::Task is left over from an earlier run");
  }
  return task.state_;
}

Task& Task::operator=(Task&& other) noexcept {
  if (this == &other) return *this;
  if (state_ != nullptr && !joined_) stop();
  state_ = std::exchange(other.state_, nullptr);
  run_ = other.run_;
  joined_ = other.joined_;
  return *this;
}

[[gnu::flatten]] bool Task::join_until(detail::Deadline when) {
  TaskState& state = *detail::state_of(*this);
  if (!unless_cancelled(detail::current_run->step(state.self, Op::join, state.ended, when.time)))
    return false;
  joined_ = true;
  return true;
}

void Task::cancel() {
  TaskState& state = *detail::state_of(*this);
  detail::current_run->step(state.self, Op::cancel);
  request_cancellation(*detail::current_run, state);
}

bool Task::done() const {
  TaskState& state = *detail::state_of(*this);
  detail::current_run->step(state.self, Op::peek);
  return state.finished();
}

void Task::stop() noexcept {
  if (detail::current_run == nullptr || detail::current_run->id() != run_) return;
  const Shield shield;
  cancel();
  join();
}

Shield::Shield() : task_(&Execution::current("Shield").task()) { ++task_->shields; }

Shield::~Shield() { --task_->shields; }

void cancellation_point() {
  Execution& run = Execution::current("cancellation_point");
  if (!take_cancellation(run)) return;
  if (run.recording()) run.journal->note("cancelled");
  throw Cancelled{};
}

void yield() {
  Execution& run = Execution::current("yield");
  run.step(run.clock, Op::yield);
}

void settle() {
  Execution& run = Execution::current("settle");
  wait_in(run, run.idle.settling, run.clock, Op::settle, detail::never);
}

std::uint64_t detail::new_local_slot() noexcept {
  // Not the address: a later TaskLocal may come to live at the same one.
  static std::atomic<std::uint64_t> slots{0};
  return ++slots;
}

void* detail::find_local(std::uint64_t slot) {
  for (const LocalValue& local : Execution::current("TaskLocal").task().locals) {
    if (local.slot == slot) return local.value;
  }
  return nullptr;
}

void detail::add_local(std::uint64_t slot, void* value, void (*destroy)(void*)) {
  Execution::current("TaskLocal").task().locals.push_back({slot, value, destroy});
}

}  // namespace heddle
