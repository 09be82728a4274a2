#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "kernel/task.hpp"
#include "kernel/variable_finder.hpp"

namespace heddle::detail {

/// The frames of the caller's stack, innermost first.
std::vector<LiveFrame> unwind_stack();

/// Names the locks, atomics and other memory of one run after the program's variables.
class ObjectNames {
 public:
  /// Without a `finder`, nothing has a name.
  ObjectNames(Execution& run, VariableFinder* finder, std::uint64_t expected_steps)
      : run_(run), finder_(finder), expected_steps_(expected_steps) {}

  /// These stay as they are until `task` goes on.
  void set_frames(const TaskState& task, std::vector<LiveFrame> frames);
  /// The objects within `state` stand for what the program has at `address`.
  void add_stand_in(const void* state, std::size_t size, std::uintptr_t address);

  /// Empty if it has none. `waiter` is a task that has been suspended at a step on it.
  std::string of(const Object& object, const TaskState* waiter);
  /// The same for memory that the current task is using.
  std::string at(std::uintptr_t address) { return look_up(address, nullptr); }

 private:
  struct StandIn {
    std::uintptr_t begin;
    std::uintptr_t address;
  };

  struct Name {
    std::size_t first_use;  ///< The length of the journal then.
    std::string text{};
    int looks = 0;
  };

  [[nodiscard]] std::uintptr_t address_of(const Object& object) const;
  [[nodiscard]] std::vector<LiveFrame> frames_around(std::uintptr_t address,
                                                     const TaskState* waiter) const;
  std::string look_up(std::uintptr_t address, const TaskState* waiter);

  Execution& run_;
  VariableFinder* finder_;
  std::uint64_t expected_steps_;
  std::vector<std::vector<LiveFrame>> frames_;   ///< By task.
  std::map<std::uintptr_t, StandIn> stand_ins_;  ///< By their ends.
  std::map<std::uint32_t, Name> names_;          ///< By object.
  std::size_t looks_ = 0;
  /// The addresses that have been given each name. All but the first get a number with it.
  std::map<std::string, std::vector<std::uintptr_t>> bearers_;
};

}  // namespace heddle::detail
