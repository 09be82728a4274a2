#include <cerrno>
#include <system_error>

#include "faults/node_state.hpp"

#include "faults/injector.hpp"
#include "kernel/cancellation.hpp"
#include "kernel/choosing.hpp"
#include "kernel/diagnosis.hpp"
#include "kernel/spawning.hpp"
#include "kernel/waiting.hpp"

namespace heddle {
namespace detail {

NodeState::NodeState(std::string name, std::function<void()> boot)
    : run_(Execution::current("Node")),
      run_id_(run_.id()),
      process_(run_.tasks.add_process(this)),
      name_(std::move(name)),
      boot_(std::move(boot)) {
  faults_of(run_).follow_nodes();
  start();
}

NodeState::~NodeState() {
  if (current_run != nullptr && current_run->id() == run_id_) {
    const Shield shield;
    run_.step(object_, Op::cancel);
    stopping_ = true;
    if (recovery_ != nullptr) request_cancellation(run_, *recovery_);
    for (TaskState* task : tasks_) request_cancellation(run_, *task);
    join();
    process_.owner = nullptr;
  }
  for (StoreCore* store : stores) store->writer_ = nullptr;
}

NodeState* NodeState::of(const TaskState& task) {
  return dynamic_cast<NodeState*>(task.process->owner);
}

bool is_unwinding_after_crash(const TaskState& task) {
  const NodeState* node = NodeState::of(task);
  return node != nullptr && node->is_down() && task.cancellation == Cancellation::delivered;
}

void NodeState::start() {
  auto boot = [this] { boot_(); };
  faults_of(run_).set_cancellable(spawn_task(run_, name_, closure_of(boot), process_), false);
}

void NodeState::on_spawn(TaskState& task) {
  run_.touch(object_, true);
  tasks_.push_back(&task);
  if (is_down() || stopping_) task.cancellation = Cancellation::requested;
}

void NodeState::offer_crash() {
  FaultInjector& faults = faults_of(run_);
  const Fault* rule = !is_down() && !stopping_ ? faults.rule_for("restart") : nullptr;
  if (rule == nullptr) return;
  const Nanos longest = rule->up_to.value_or(Clock::duration::zero()).count();
  const Nanos unit = unit_for(longest);
  const std::uint64_t strike =
      faults.offer("restart", *rule, static_cast<std::uint64_t>(longest / unit) + 1);
  if (strike == 0) return;
  const Nanos pause = static_cast<Nanos>(strike - 1) * unit;
  faults.note_strike(pause == 0 ? "restart" : "restart, with a pause", pause);
  faults.note_delay(pause);
  crash(pause);
}

void NodeState::crash(Nanos pause) {
  run_.touch_everything();
  for (TaskState* task : tasks_) request_cancellation(run_, *task);
  auto work = [this, pause] { recover(pause); };
  recovery_ = &spawn_task(run_, "restart of " + name_, closure_of(work), run_.tasks.root_process());
  faults_of(run_).set_cancellable(*recovery_, false);
}

void NodeState::await(TaskState& task) {
  if (!task.finished()) unless_cancelled(run_.step(task.self, Op::join, task.ended, never));
  run_.touch(task.self, false);
}

void NodeState::recover(Nanos pause) {
  // Dying tasks may start more.
  for (std::size_t index = 0; index < tasks_.size(); ++index) await(*tasks_[index]);
  run_.touch_everything();
  for (StoreCore* store : stores) store->lose_power();
  if (pause != 0) detail::sleep_until(run_, saturating_add(run_.now(), pause));
  run_.touch(object_, true);
  if (stopping_) return;
  tasks_.clear();
  recovery_ = nullptr;
  ++restarts;
  start();
}

void NodeState::restart() {
  unless_cancelled(run_.step(object_, Op::await));
  if (run_.recording()) run_.journal->rename_step("restart " + name_);
  if (recovery_ == nullptr) crash(0);
  await(*recovery_);
}

void NodeState::join() {
  while (true) {
    run_.touch(object_, false);
    const auto live = std::ranges::find(tasks_, false, &TaskState::finished);
    TaskState* next = live != tasks_.end() ? *live : recovery_;
    if (next == nullptr || next->finished()) break;
    await(*next);
  }
  for (TaskState* task : tasks_) await(*task);
}

StoreCore::~StoreCore() {
  if (writer_ != nullptr) std::erase(writer_->stores, this);
}

void StoreCore::begin_read() const { Execution::current("Store").step(object_, Op::read); }

bool StoreCore::begin_write() {
  Execution& run = Execution::current("Store");
  unless_cancelled(run.step(object_, Op::put));
  if (run.recording()) run.journal->rename_step("write " + name_of(object_));
  if (NodeState* node = NodeState::of(run.task()); node != nullptr && node != writer_) {
    if (writer_ != nullptr) std::erase(writer_->stores, this);
    writer_ = node;
    node->stores.push_back(this);
  }
  if (is_unwinding_after_crash(run.task())) return false;
  offer_error("store.disk_full", ENOSPC);
  offer_error("store.io_error", EIO);
  return true;
}

bool StoreCore::begin_sync() {
  Execution& run = Execution::current("Store");
  unless_cancelled(run.step(object_, Op::drain));
  if (run.recording()) run.journal->rename_step("sync " + name_of(object_));
  if (is_unwinding_after_crash(run.task())) return false;
  offer_error("store.io_error", EIO);
  return true;
}

void StoreCore::offer_error(const char* fault, int error) const {
  FaultInjector& faults = faults_of(*current_run);
  const Fault* rule = faults.rule_by_name(fault);
  if (rule == nullptr || faults.offer(fault, *rule, 1) == 0) return;
  faults.note_strike(fault);
  throw std::system_error(error, std::generic_category(), name_of(object_));
}

void StoreCore::offer_torn_write() {
  constexpr std::string_view fault = "store.torn_write";
  FaultInjector& faults = faults_of(*current_run);
  const Fault* rule = faults.rule_by_name(fault);
  const std::size_t parts = rule != nullptr && unsynced() != 0 ? count_parts() : 0;
  const std::uint64_t lost = parts > 1 ? faults.offer(fault, *rule, parts - 1) : 0;
  if (lost == 0) return;
  faults.note_strike(fmt::format("{}: the last write to {} keeps {} of its {} parts", fault,
                                 name_of(object_), parts - lost, parts));
  tear(parts - lost);
}

void StoreCore::lose_power() {
  Execution& run = *current_run;
  run.touch(object_, true);
  if (unsynced() == 0) return;
  // As a fault, so that the shrinker does not hand it on from one crash to another.
  const std::uint64_t kept = choose_fault(run, {FaultId(), 0.75}, unsynced());
  note("{} loses {} of {} unsynced writes", name_of(object_), unsynced() - kept, unsynced());
  undo_all_but(kept);
  offer_torn_write();
  forget_undo();
}

}  // namespace detail

Node::Node(std::string name, std::function<void()> boot)
    : state_(std::make_unique<detail::NodeState>(std::move(name), std::move(boot))) {}

Node::~Node() = default;

void Node::restart() { state_->restart(); }

std::uint64_t Node::restarts() const { return state_->restarts; }

void Node::join() { state_->join(); }

}  // namespace heddle
