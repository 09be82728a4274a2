#pragma once

#include <functional>
#include <heddle/node.hpp>
#include <string>
#include <vector>

#include "kernel/kernel.hpp"

namespace heddle::detail {

class NodeState {
 public:
  NodeState(std::string name, std::function<void()> boot);
  NodeState(const NodeState&) = delete;
  NodeState& operator=(const NodeState&) = delete;
  ~NodeState();

  /// Makes a task that one of its own has started crash with them.
  void adopt(TaskState& task);
  void offer_crash();
  void restart();
  void join();

  std::uint64_t restarts = 0;
  std::vector<StoreCore*> stores;  ///< Those that its tasks have written to.

 private:
  void start();
  void crash(Nanos pause);
  void recover(Nanos pause);
  void await(TaskState& task);

  Kernel& kernel_;
  std::string name_;
  std::function<void()> boot_;
  std::vector<TaskState*> tasks_;
  TaskState* recovery_ = nullptr;  ///< Null while it is up.
  bool stopping_ = false;
  Object object_{"node", name_.c_str()};
};

}  // namespace heddle::detail
