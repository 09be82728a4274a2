#include <atomic>
#include <heddle/task.hpp>
#include <heddle/task_local.hpp>
#include <stdexcept>

#include "kernel/kernel.hpp"

namespace heddle {

using detail::Kernel;
using detail::Op;
using detail::TaskState;

Task detail::start_task(std::string_view name, const Closure& closure) {
  Kernel& kernel = Kernel::current("spawn");
  Task task;
  task.state_ = &kernel.spawn(name, closure);
  task.run_ = kernel.run_id();
  return task;
}

TaskState* detail::state_of(const Task& task) {
  if (task.state_ == nullptr) throw std::logic_error("this heddle::Task holds no task");
  if (task.run_ != Kernel::current("Task").run_id()) {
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

bool Task::join_until(detail::Deadline when) {
  TaskState& state = *detail::state_of(*this);
  if (!detail::running_kernel->pass(state.self, Op::join, state.ended, when.time)) return false;
  joined_ = true;
  return true;
}

void Task::cancel() {
  TaskState& state = *detail::state_of(*this);
  detail::running_kernel->step(state.self, Op::cancel);
  detail::running_kernel->request_cancellation(state);
}

bool Task::done() const {
  TaskState& state = *detail::state_of(*this);
  detail::running_kernel->step(state.self, Op::peek);
  return state.finished();
}

void Task::stop() noexcept {
  if (detail::running_kernel == nullptr || detail::running_kernel->run_id() != run_) return;
  const Shield shield;
  cancel();
  join();
}

Shield::Shield() : task_(&Kernel::current("Shield").task()) { ++task_->shields; }

Shield::~Shield() { --task_->shields; }

void cancellation_point() {
  Kernel& kernel = Kernel::current("cancellation_point");
  if (!kernel.take_cancellation()) return;
  if (kernel.recording()) kernel.note("cancelled");
  throw Cancelled{};
}

void yield() {
  Kernel& kernel = Kernel::current("yield");
  kernel.step(kernel.clock(), Op::yield);
}

void settle() { Kernel::current("settle").settle(); }

std::uint64_t detail::new_local_slot() noexcept {
  // Not the address: a later TaskLocal may come to live at the same one.
  static std::atomic<std::uint64_t> slots{0};
  return ++slots;
}

void* detail::find_local(std::uint64_t slot) {
  for (const LocalValue& local : Kernel::current("TaskLocal").task().locals) {
    if (local.slot == slot) return local.value;
  }
  return nullptr;
}

void detail::add_local(std::uint64_t slot, void* value, void (*destroy)(void*)) {
  Kernel::current("TaskLocal").task().locals.push_back({slot, value, destroy});
}

}  // namespace heddle
