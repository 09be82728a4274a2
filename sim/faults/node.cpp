#include <fmt/format.h>

#include <heddle/on_exit.hpp>
#include <stdexcept>

#include "base/duration_text.hpp"
#include "faults/clock_faults.hpp"
#include "faults/injector.hpp"
#include "faults/node_state.hpp"
#include "kernel/cancellation.hpp"
#include "kernel/failure.hpp"
#include "kernel/no_verdict.hpp"
#include "kernel/spawning.hpp"
#include "kernel/waiting.hpp"

namespace heddle {
namespace detail {

NodeState::NodeState(std::string name, const Node::Machine* machine, std::function<void()> boot)
    : run_(Execution::current("Node")),
      run_id_(run_.id()),
      cluster_(faults_of(run_).cluster()),
      process_(&run_.tasks.add_process(this)),
      name_(std::move(name)),
      host_(cluster_.add_node(name_, *this)),
      boot_(std::move(boot)) {
  bool has_started = false;
  const OnExit undo([&] {
    if (has_started) return;
    cluster_[host_].node = nullptr;
    std::erase(cluster_.members, this);
  });
  if (const NodeState* maker = of(run_.task()); maker != nullptr && maker->is_machine())
    fail(run_, "misuse", fmt::format("the machine {} made a node of its own", maker->name_));
  if (machine != nullptr) make_machine(*machine);
  faults_of(run_).follow_nodes();
  if (is_machine() || cluster_[host_].has_endpoint) join_cluster();
  start();
  has_started = true;
}

void NodeState::make_machine(const Node::Machine& settings) {
  if (!run_.engine.threads)
    fail(run_, "misuse", "a node that is a machine needs a program built with heddle_instrument");
  if (!run_.rules.simulates_io)
    stop_without_verdict(run_, "a node that is a machine needs Linux 5.11 or later");
  if (name_.empty()) throw std::invalid_argument("a node that is a machine needs a name");
  const auto* model = std::ranges::find(disk_model_names, settings.disk);
  if (model == disk_model_names.end())
    throw std::invalid_argument(fmt::format(
        "node {}: there is no disk \"{}\"; choose from posix, ext4", name_, settings.disk));
  if (settings.max_disk == 0 || settings.max_disk > most_disk)
    throw std::invalid_argument(
        fmt::format("node {}: max_disk must be from 1 to {} MiB", name_, most_disk));
  cluster_.main_host();
  cluster_.give_address(host_, settings.address);
  address = cluster_.address_text(host_);
  machine_ =
      &run_.engine.threads->add_machine({host_, cluster_[host_].name, settings.max_disk,
                                         static_cast<DiskModel>(model - disk_model_names.begin())});
}

NodeState::~NodeState() {
  if (current_run != nullptr && current_run->id() == run_id_) {
    const Shield shield;
    run_.step(object_, Op::cancel);
    stopping_ = true;
    hold_until(0);
    if (recovery_ != nullptr) request_cancellation(run_, *recovery_);
    if (is_machine()) kill_process(run_, *process_);
    for (TaskState* task : tasks_) request_cancellation(run_, *task);
    join();
    if (is_machine()) halt(Crash::process);
    process_->owner = nullptr;
    cluster_[host_].node = nullptr;
    std::erase(cluster_.members, this);
  }
  for (StoreCore* store : stores) store->writer_ = nullptr;
}

NodeState* NodeState::of(const TaskState& task) {
  return static_cast<NodeState*>(task.process->owner);
}

bool is_unwinding_after_crash(const TaskState& task) {
  const NodeState* node = NodeState::of(task);
  return node != nullptr && node->is_down() && task.cancellation == Cancellation::delivered;
}

void NodeState::join_cluster() {
  if (stopping_ || std::exchange(is_member_, true)) return;
  cluster_.members.push_back(this);
  process_->clock = &clock_;
  faults_of(run_).follow_cluster();
  offer_clock_drift(run_, clock_, name_);
}

void NodeState::start() {
  auto boot = [this] { boot_(); };
  TaskState& task = spawn_task(run_, name_, closure_of(boot), *process_);
  faults_of(run_).set_cancellable(task, false);
  if (is_machine()) machine_->boot(task);
}

void NodeState::start_again() {
  if (process_->killed) {
    std::exchange(process_, &run_.tasks.add_process(this))->owner = nullptr;
    process_->clock = &clock_;
  }
  tasks_.clear();
  recovery_ = nullptr;
  ++restarts;
  start();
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
  if (run_.recording()) {
    faults.note_strike(fmt::format("restart: {} crashes, and is back {}", name_,
                                   pause == 0 ? "at once" : "after " + duration_text(pause)),
                       0, EventRole::crash);
  }
  faults.note_delay(pause);
  crash(Crash::power, pause);
}

void NodeState::crash(Crash how, Nanos pause) {
  run_.touch_everything();
  hold_until(pause_end_ = 0);
  run_.scheduler.set_gate(may_start_, false);
  if (!is_machine()) {
    for (TaskState* task : tasks_) request_cancellation(run_, *task);
  }
  auto work = [this, how, pause] { recover(how, pause); };
  recovery_ = &spawn_task(run_, "restart of " + name_, closure_of(work), run_.tasks.root_process());
  faults_of(run_).set_cancellable(*recovery_, false);
  cluster_.announce_crash(host_);
  if (is_machine()) kill_process(run_, *process_);
}

void NodeState::await(TaskState& task) {
  if (!task.finished()) unless_cancelled(run_.step(task.self, Op::join, task.ended, never));
  run_.touch(task.self, false);
}

void NodeState::halt(Crash how) {
  run_.touch_everything();
  if (is_machine()) machine_->halt(how);
  if (how == Crash::process) return;
  for (StoreCore* store : stores) store->lose_power();
}

void NodeState::recover(Crash how, Nanos pause) {
  // Dying tasks may start more.
  for (std::size_t index = 0; index < tasks_.size(); ++index) await(*tasks_[index]);
  halt(how);
  const Nanos time = saturating_add(run_.now(), pause);
  if (pause != 0 && is_member_) {
    unless_cancelled(run_.step(object_, Op::await, may_start_, time));
    if (run_.recording()) run_.journal->rename_step(name_ + " is back");
  } else if (pause != 0) {
    detail::sleep_until(run_, time);
  }
  run_.touch(object_, true);
  if (!stopping_ && !stays_down_) start_again();
}

void NodeState::restart() {
  unless_cancelled(run_.step(object_, Op::await));
  if (run_.recording())
    run_.journal->rename_step("restart " + name_).role =
        is_down() ? EventRole::none : EventRole::crash;
  stays_down_ = false;
  if (recovery_ == nullptr) crash(Crash::power, 0);
  if (recovery_->finished() && !stopping_) return start_again();
  run_.scheduler.set_gate(may_start_, true);
  await(*recovery_);
}

void NodeState::take_down(Crash how) {
  unless_cancelled(run_.step(object_, Op::await));
  if (run_.recording())
    run_.journal->rename_step((how == Crash::process ? "kill " : "crash ") + name_).role =
        EventRole::crash;
  stays_down_ = true;
  const bool was_down = is_down();
  if (!was_down) crash(how, 0);
  run_.scheduler.set_gate(may_start_, true);
  await(*recovery_);
  if (was_down && is_down() && recovery_->finished()) halt(how);
}

void NodeState::pause(Nanos length) {
  run_.step(object_, Op::set);
  if (run_.recording())
    run_.journal->rename_step(fmt::format("pause {} for {}", name_, duration_text(length)));
  if (is_down() || stopping_) return;
  faults_of(run_).note_delay(length);
  hold(length, Cluster::Cause::request);
}

void NodeState::hold(Nanos length, Cluster::Cause cause) {
  const Nanos end = saturating_add(run_.now(), length);
  if (cause == Cluster::Cause::request) pause_end_ = std::max(pause_end_, end);
  hold_until(std::max(held_until_, end));
}

void NodeState::hold_until(Nanos time) {
  run_.timeline.cancel(release_);
  held_until_ = time;
  const bool holds = time > run_.now();
  pause_process(run_, *process_, holds);
  if (holds) release_ = run_.timeline.schedule(time, [this] { end_hold(); });
}

void NodeState::end_hold() {
  hold_until(pause_end_);
  if (!process_->paused && run_.recording()) run_.journal->note_event(name_ + " goes on");
}

void NodeState::end_faults() {
  if (process_->paused) end_hold();
  run_.scheduler.set_gate(may_start_, true);
}

bool NodeState::is_up() {
  run_.step(object_, Op::peek);
  return !is_down();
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

}  // namespace detail

Node::Node(std::string name, std::function<void()> boot)
    : state_(std::make_unique<detail::NodeState>(std::move(name), nullptr, std::move(boot))) {}

Node::Node(std::string name, const Machine& machine, std::function<void()> boot)
    : state_(std::make_unique<detail::NodeState>(std::move(name), &machine, std::move(boot))) {}

Node::~Node() = default;

const std::string& Node::name() const { return state_->name(); }

const std::string& Node::address() const { return state_->address; }

void Node::restart() { state_->restart(); }

void Node::crash() { state_->take_down(detail::Crash::power); }

void Node::kill() { state_->take_down(detail::Crash::process); }

void Node::pause(detail::Timeout span) { state_->pause(span.span); }

bool Node::is_up() const { return state_->is_up(); }

std::uint64_t Node::restarts() const { return state_->restarts; }

void Node::join() { state_->join(); }

}  // namespace heddle
