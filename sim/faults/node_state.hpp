#pragma once

#include <functional>
#include <heddle/node.hpp>
#include <string>
#include <vector>

#include "faults/cluster.hpp"
#include "kernel/execution.hpp"

namespace heddle::detail {

/// What lies behind a `heddle::Node`. Its tasks are those of one process, and a machine has a new
/// process each time that it starts.
class NodeState final : public ProcessOwner {
 public:
  /// `machine` is null for a node that is none.
  NodeState(std::string name, const heddle::Node::Machine* machine, std::function<void()> boot);
  NodeState(const NodeState&) = delete;
  NodeState& operator=(const NodeState&) = delete;
  ~NodeState();

  /// The node that `task` belongs to; null if there is none.
  static NodeState* of(const TaskState& task);

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] HostId host() const { return host_; }
  [[nodiscard]] bool is_machine() const { return machine_ != nullptr; }
  [[nodiscard]] bool is_member() const { return is_member_; }
  /// It has crashed, and has not been started again yet.
  [[nodiscard]] bool is_down() const { return recovery_ != nullptr; }
  [[nodiscard]] bool is_stopping() const { return stopping_; }

  // What the members of `Node` do. Each takes steps.

  void restart();
  void take_down(Crash how);
  void pause(Nanos length);
  [[nodiscard]] bool is_up();
  void join();

  // For faults. These take no step.

  /// From now on it has clocks of its own, and its faults are those of `Outages`.
  void join_cluster();
  /// Lets the fault `restart` strike a node that is no member.
  void offer_crash();
  /// It starts again after `pause`. For a thread of this machine, the call does not return.
  void crash(Crash how, Nanos pause);
  /// Its tasks take no step for that long.
  void hold(Nanos length, Cluster::Cause cause);
  void end_faults();

  std::uint64_t restarts = 0;
  std::string address;
  std::vector<StoreCore*> stores;  ///< Those that its tasks have written to.

 private:
  void on_spawn(TaskState& task) override;
  void make_machine(const heddle::Node::Machine& settings);
  void start();
  void start_again();
  void recover(Crash how, Nanos pause);
  void halt(Crash how);
  void await(TaskState& task);
  void hold_until(Nanos time);
  /// Lets it go on, unless a pause that was asked for still lasts.
  void end_hold();

  Execution& run_;
  std::uint64_t run_id_;
  Cluster& cluster_;
  Process* process_;
  std::string name_;
  HostId host_;
  std::function<void()> boot_;
  VirtualMachine* machine_ = nullptr;
  LocalClock clock_;
  std::vector<TaskState*> tasks_;
  /// While it is down: the task that clears up and starts it again, or that has left it down.
  TaskState* recovery_ = nullptr;
  Gate may_start_;  ///< Cuts short the pause before a restart.
  Nanos held_until_ = 0;
  Nanos pause_end_ = 0;  ///< Of the one that was asked for, which a fault may outlast.
  Timeline::EventId release_{};
  bool is_member_ = false;
  bool stays_down_ = false;
  bool stopping_ = false;
  Object object_{"node", name_.c_str()};
};

/// Whether `task` is unwinding because its node has crashed, so that it must leave no mark.
bool is_unwinding_after_crash(const TaskState& task);

}  // namespace heddle::detail
