#pragma once

#include <cstdint>
#include <map>
#include <memory_resource>
#include <string>
#include <vector>

#include "kernel/execution.hpp"
#include "memory/call_stacks.hpp"

namespace heddle::detail {

/// Puts a data race or a use after free into words. Only in a run that is for a report does it know
/// stacks, steps, locks, names and where blocks came from.
class AccessReport {
 public:
  /// What a task did to the memory, at a place that `CallStacks` has given.
  struct Side {
    TaskId task;
    std::string doing;  ///< "reads 4 bytes"
    std::uintptr_t place;
  };

  AccessReport(Execution& run, CallStacks& stacks, std::pmr::memory_resource& memory)
      : run_(run), stacks_(stacks), blocks_(&memory) {}

  // Call these two only for a task that `keeps_calls`.
  void on_allocate(TaskMemory& self, std::uintptr_t begin, std::size_t size);
  void on_free(const TaskMemory& self, std::uintptr_t begin, std::size_t size,
               std::uintptr_t place);

  [[noreturn]] void fail_for_race(const TaskMemory& self, std::uintptr_t address,
                                  const Side& earlier, const Side& later);
  [[noreturn]] void fail_for_use_after_free(const TaskMemory& self, std::uintptr_t address,
                                            const Side& use);

 private:
  struct Deed {
    TaskId task = 0;
    std::uintptr_t place = 0;  ///< 0 if it is not known, or has not happened.
  };
  struct Block {
    std::size_t size = 0;
    Deed allocated{};
    Deed freed{};
  };
  using Blocks = std::pmr::map<std::uintptr_t, Block>;

  Block* add_block(std::uintptr_t begin, std::size_t size);
  /// Null if none is known.
  [[nodiscard]] const Blocks::value_type* block_around(std::uintptr_t address) const;
  std::uint32_t backtrace_at(std::uintptr_t place);
  /// Adds a line to the message of the failure.
  void describe_memory(std::uintptr_t address, const std::string& name, std::string& message);
  [[noreturn]] void fail_for(const char* property, std::string message, const TaskMemory& self,
                             std::uintptr_t address, const std::vector<Side>& sides);

  Execution& run_;
  CallStacks& stacks_;
  Blocks blocks_;  ///< By their beginnings.
};

}  // namespace heddle::detail
