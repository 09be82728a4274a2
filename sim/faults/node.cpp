#include "faults/node_state.hpp"

namespace heddle {
namespace detail {

NodeState::NodeState(std::string name, std::function<void()> boot)
    : kernel_(Kernel::current("Node")), name_(std::move(name)), boot_(std::move(boot)) {
  kernel_.faults().follow_nodes();
  start();
}

NodeState::~NodeState() {
  if (running_kernel != nullptr) {
    const Shield shield;
    kernel_.step(object_, Op::cancel);
    stopping_ = true;
    if (recovery_ != nullptr) kernel_.request_cancellation(*recovery_);
    for (TaskState* task : tasks_) kernel_.request_cancellation(*task);
    join();
  }
  for (StoreCore* store : stores) store->writer_ = nullptr;
}

void NodeState::start() {
  auto boot = [this] { boot_(); };
  // The task must not belong to the caller's node.
  NodeState* const outer = std::exchange(kernel_.task().node, this);
  kernel_.spawn(name_, closure_of(boot)).spared = true;
  kernel_.task().node = outer;
}

void NodeState::adopt(TaskState& task) {
  kernel_.touch(object_, true);
  task.node = this;
  tasks_.push_back(&task);
  task.crashed = recovery_ != nullptr;
  if (task.crashed || stopping_) task.cancellation = Cancellation::requested;
}

void NodeState::offer_crash() {
  Injector& faults = kernel_.faults();
  const Fault* rule = recovery_ == nullptr && !stopping_ ? faults.rule_for("restart") : nullptr;
  if (rule == nullptr) return;
  const Nanos longest = rule->up_to.value_or(Clock::duration::zero()).count();
  const Nanos grain = grain_of(longest);
  const std::uint64_t strike =
      faults.offer("restart", *rule, static_cast<std::uint64_t>(longest / grain) + 1);
  if (strike == 0) return;
  const Nanos pause = static_cast<Nanos>(strike - 1) * grain;
  if (kernel_.recording()) faults.tell(pause == 0 ? "restart" : "restart, with a pause", pause);
  faults.lasts(pause);
  crash(pause);
}

void NodeState::crash(Nanos pause) {
  kernel_.touch_everything();
  for (TaskState* task : tasks_) {
    task->crashed = true;
    kernel_.request_cancellation(*task);
  }
  auto work = [this, pause] { recover(pause); };
  NodeState* const outer = std::exchange(kernel_.task().node, nullptr);
  recovery_ = &kernel_.spawn("restart of " + name_, closure_of(work));
  recovery_->spared = true;
  kernel_.task().node = outer;
}

void NodeState::await(TaskState& task) {
  if (!task.finished()) kernel_.pass(task.self, Op::join, task.ended, never);
  kernel_.touch(task.self, false);
}

void NodeState::recover(Nanos pause) {
  // Dying tasks may start more.
  for (std::size_t index = 0; index < tasks_.size(); ++index) await(*tasks_[index]);
  kernel_.touch_everything();
  for (StoreCore* store : stores) store->lose_power();
  if (pause != 0) kernel_.sleep_until(saturating_add(kernel_.now(), pause));
  kernel_.touch(object_, true);
  if (stopping_) return;
  tasks_.clear();
  recovery_ = nullptr;
  ++restarts;
  start();
}

void NodeState::restart() {
  Kernel::passed(kernel_.step(object_, Op::await));
  if (kernel_.recording()) kernel_.rename_step("restart " + name_);
  if (recovery_ == nullptr) crash(0);
  await(*recovery_);
}

void NodeState::join() {
  while (true) {
    kernel_.touch(object_, false);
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

void StoreCore::begin_read() const { Kernel::current("Store").step(object_, Op::read); }

bool StoreCore::begin_write() {
  Kernel& kernel = Kernel::current("Store");
  Kernel::passed(kernel.step(object_, Op::put));
  if (kernel.recording()) kernel.rename_step("write " + Kernel::name_of(object_));
  if (NodeState* node = kernel.task().node; node != nullptr && node != writer_) {
    if (writer_ != nullptr) std::erase(writer_->stores, this);
    writer_ = node;
    node->stores.push_back(this);
  }
  return !kernel.task().is_dead();
}

bool StoreCore::begin_sync() {
  Kernel& kernel = Kernel::current("Store");
  Kernel::passed(kernel.step(object_, Op::drain));
  if (kernel.recording()) kernel.rename_step("sync " + Kernel::name_of(object_));
  return !kernel.task().is_dead();
}

void StoreCore::lose_power() {
  Kernel& kernel = *running_kernel;
  kernel.touch(object_, true);
  if (unsynced() == 0) return;
  // As a fault, so that the shrinker does not hand it on from one crash to another.
  const std::uint64_t kept = kernel.choose_fault({0, 0.75}, unsynced());
  note("{} loses {} of {} unsynced writes", Kernel::name_of(object_), unsynced() - kept,
       unsynced());
  keep_only(kept);
}

}  // namespace detail

Node::Node(std::string name, std::function<void()> boot)
    : state_(std::make_unique<detail::NodeState>(std::move(name), std::move(boot))) {}

Node::~Node() = default;

void Node::restart() { state_->restart(); }

std::uint64_t Node::restarts() const { return state_->restarts; }

void Node::join() { state_->join(); }

}  // namespace heddle
