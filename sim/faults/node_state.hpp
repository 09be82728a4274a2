#pragma once

#include <functional>
#include <heddle/node.hpp>
#include <string>
#include <vector>

#include "kernel/execution.hpp"

namespace heddle::detail {

/// What lies behind a `heddle::Node`. Its tasks are those of one process.
class NodeState final : public ProcessOwner {
 public:
  NodeState(std::string name, std::function<void()> boot);
  NodeState(const NodeState&) = delete;
  NodeState& operator=(const NodeState&) = delete;
  ~NodeState();

  /// The node that `task` belongs to; null if there is none.
  static NodeState* of(const TaskState& task);

  /// It has crashed, and has not been started again yet.
  [[nodiscard]] bool is_down() const { return recovery_ != nullptr; }
  /// Lets the fault `restart` strike.
  void offer_crash();
  void restart();
  void join();

  std::uint64_t restarts = 0;
  std::vector<StoreCore*> stores;  ///< Those that its tasks have written to.

 private:
  void on_spawn(TaskState& task) override;
  void start();
  void crash(Nanos pause);
  void recover(Nanos pause);
  void await(TaskState& task);

  Execution& run_;
  std::uint64_t run_id_;
  Process& process_;
  std::string name_;
  std::function<void()> boot_;
  std::vector<TaskState*> tasks_;
  TaskState* recovery_ = nullptr;  ///< The task that restarts it, while it is down.
  bool stopping_ = false;
  Object object_{"node", name_.c_str()};
};

/// Whether `task` is unwinding because its node has crashed, so that it must leave no mark.
bool is_unwinding_after_crash(const TaskState& task);

}  // namespace heddle::detail
