#pragma once

#include <cstdint>
#include <memory_resource>
#include <unordered_map>
#include <vector>

#include "kernel/execution.hpp"
#include "memory/task_memory.hpp"

namespace heddle::detail {

/// Added to the `pc` of an access that the C or the C++ library has made for the code there.
inline constexpr std::uintptr_t through_library = std::uintptr_t{1} << 62;

/// The call stacks of accesses, as a tree. A place is a `pc`, or else a node of the tree. In
/// a run for a report, a node comes with the moment of the access: how long the journal then was.
class CallStacks {
 public:
  CallStacks(const Execution& run, std::pmr::memory_resource& memory)
      : run_(run), nodes_(&memory), numbers_(&memory) {}

  std::uintptr_t place_of(TaskMemory& self, std::uintptr_t pc) {
    return self.tracks_calls ? add_place(self, pc) : pc;
  }

  /// 0 if it is not known.
  [[nodiscard]] static std::size_t moment_of(std::uintptr_t place) {
    return (place & node_bit) != 0 ? (place & ~node_bit) >> moment_shift : 0;
  }
  [[nodiscard]] bool is_through_library(std::uintptr_t place) const {
    return (marked_pc_of(place) & through_library) != 0;
  }
  [[nodiscard]] std::uintptr_t pc_of(std::uintptr_t place) const {
    return marked_pc_of(place) & ~through_library;
  }
  [[nodiscard]] Backtrace frames_of(std::uintptr_t place, std::size_t most) const {
    Backtrace frames{pc_of(place)};
    for (std::uint32_t node = (place & node_bit) != 0 ? node_at(place).parent : 0;
         node != 0 && frames.size() < most; node = node_at(node).parent)
      frames.push_back(node_at(node).pc);
    return frames;
  }

 private:
  static constexpr std::uintptr_t node_bit = std::uintptr_t{1} << 63;
  /// Recursion can make any number. Past this, new places go without their callers.
  static constexpr std::size_t most_nodes = 1'000'000;
  static constexpr int moment_shift = 24;

  struct Node {
    std::uintptr_t pc;
    std::uint32_t parent;  ///< Numbers start at 1, and 0 is the root.
    friend bool operator==(const Node&, const Node&) = default;
  };
  struct Hash {
    std::size_t operator()(const Node& node) const noexcept {
      return node.pc + std::size_t{node.parent} * 1'000'003;
    }
  };

  [[nodiscard]] const Node& node_at(std::uintptr_t place) const {
    return nodes_[place % (std::uintptr_t{1} << moment_shift) - 1];
  }
  [[nodiscard]] std::uintptr_t marked_pc_of(std::uintptr_t place) const {
    return (place & node_bit) != 0 ? node_at(place).pc : place;
  }

  /// 0 if there is no room.
  std::uint32_t number_of(const Node& node) {
    if (const auto known = numbers_.find(node); known != numbers_.end()) return known->second;
    if (nodes_.size() == most_nodes) return 0;
    nodes_.push_back(node);
    return numbers_[node] = static_cast<std::uint32_t>(nodes_.size());
  }

  [[gnu::noinline]] std::uintptr_t add_place(TaskMemory& self, std::uintptr_t pc) {
    std::size_t known = self.calls.size();
    while (known > 0 && self.calls[known - 1].node == 0) --known;
    std::uint32_t parent = known > 0 ? self.calls[known - 1].node : 0;
    for (; known < self.calls.size() && parent != UINT32_MAX; ++known) {
      parent = number_of({self.calls[known].returns_to, parent});
      if (parent == 0) parent = UINT32_MAX;
      self.calls[known].node = parent;
    }
    for (; known < self.calls.size(); ++known) self.calls[known].node = parent;
    const std::uint32_t node = parent != UINT32_MAX ? number_of({pc, parent}) : 0;
    const std::uintptr_t moment = self.keeps_calls ? run_.journal->moment() : 0;
    return node != 0 ? node_bit | moment << moment_shift | node : pc;
  }

  const Execution& run_;
  std::pmr::vector<Node> nodes_;
  std::pmr::unordered_map<Node, std::uint32_t, Hash> numbers_;
};

}  // namespace heddle::detail
