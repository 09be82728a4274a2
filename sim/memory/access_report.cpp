#include "memory/access_report.hpp"

#include <fmt/format.h>
#include <unwind.h>

#include <ranges>

#include "kernel/failure.hpp"
#include "memory/modules.hpp"
#include "memory/unseen_order.hpp"

namespace heddle::detail {
namespace {

/// The return address in the function that will return to `returns_to`; 0 if that is not nearby.
std::uintptr_t call_within(std::uintptr_t returns_to) {
  struct Search {
    std::uintptr_t wanted;
    std::uintptr_t previous = 0;
    std::uintptr_t found = 0;
    int frames_left = 32;
  } search{returns_to};
  _Unwind_Backtrace(
      [](_Unwind_Context* context, void* data) {
        auto& state = *static_cast<Search*>(data);
        const std::uintptr_t address = _Unwind_GetIP(context);
        if (address == state.wanted) state.found = state.previous;
        state.previous = address;
        return state.found == 0 && --state.frames_left > 0 ? _URC_NO_REASON : _URC_END_OF_STACK;
      },
      &search);
  return search.found;
}

}  // namespace

/// Null once so many are known that more would take too much time and memory.
AccessReport::Block* AccessReport::add_block(std::uintptr_t begin, std::size_t size) {
  constexpr std::size_t most_blocks = 1 << 20;
  if (const auto* old = block_around(begin)) blocks_.erase(old->first);
  blocks_.erase(blocks_.lower_bound(begin), blocks_.lower_bound(begin + size));
  return blocks_.size() < most_blocks ? &(blocks_[begin] = {size}) : nullptr;
}

void AccessReport::on_allocate(TaskMemory& self, std::uintptr_t begin, std::size_t size) {
  Block* block = add_block(begin, size);
  if (block == nullptr || self.calls.empty()) return;
  if (const std::uintptr_t pc = call_within(self.calls.back().returns_to))
    block->allocated = {self.id, stacks_.place_of(self, pc)};
}

void AccessReport::on_free(const TaskMemory& self, std::uintptr_t begin, std::size_t size,
                           std::uintptr_t place) {
  const auto known = blocks_.find(begin);
  if (Block* block = known != blocks_.end() ? &known->second : add_block(begin, size))
    block->freed = {self.id, place};
}

const AccessReport::Blocks::value_type* AccessReport::block_around(std::uintptr_t address) const {
  const auto next = blocks_.upper_bound(address);
  if (next == blocks_.begin()) return nullptr;
  const Blocks::value_type& block = *std::prev(next);
  return address - block.first < std::max<std::size_t>(block.second.size, 1) ? &block : nullptr;
}

std::uint32_t AccessReport::backtrace_at(std::uintptr_t place) {
  constexpr std::size_t deepest = 64;
  return run_.journal->add_backtrace(stacks_.frames_of(place, deepest));
}

void AccessReport::describe_memory(std::uintptr_t address, const std::string& name,
                                   std::string& message) {
  const std::string lead = name.empty() ? "\nthe memory is " : "\nthe memory is " + name + ", ";
  if (const auto* block = block_around(address)) {
    message += fmt::format("{}at offset {} of a block of {} bytes", lead, address - block->first,
                           block->second.size);
    const Deed& allocated = block->second.allocated;
    if (allocated.place == 0) return;
    message += fmt::format(" that {} allocated", run_.tasks[allocated.task].name);
    run_.journal->written().failure_mentions.push_back(
        {message.size(), backtrace_at(allocated.place)});
    return;
  }
  for (const TaskState* task : run_.tasks.unfinished()) {
    const Stack stack = task->fiber.stack;
    if (address - reinterpret_cast<std::uintptr_t>(stack.data()) >= stack.size()) continue;
    message += fmt::format("{}on the stack of {}", lead, task->name);
    return;
  }
  if (is_in_module(address)) {
    message += lead + "in static storage";
  } else if (!name.empty()) {
    message += "\nthe memory is " + name;
  }
}

void AccessReport::fail_for(const char* property, std::string message, const TaskMemory& self,
                            std::uintptr_t address, const std::vector<Side>& sides) {
  std::vector<TaskActivity> culprits;
  for (const Side& side : sides)
    culprits.push_back({.task = side.task, .doing = side.doing, .pc = stacks_.pc_of(side.place)});
  if (!self.keeps_calls || run_.ended())
    fail(run_, property, std::move(message), std::move(culprits));

  JournalWriter& journal = *run_.journal;
  const std::string name = journal.names.at(address);
  describe_memory(address, name, message);
  // The last goes first, since a line that is put in moves those after it.
  for (std::size_t index = sides.size(); index-- > 0;) {
    TaskActivity& culprit = culprits[index];
    culprit.backtrace = backtrace_at(sides[index].place);
    const std::size_t moment =
        index + 1 == sides.size() ? journal.moment() : CallStacks::moment_of(sides[index].place);
    if (moment == 0) continue;
    JournalEntry& entry = journal.insert_note(
        moment, culprit.task, name.empty() ? culprit.doing : culprit.doing + ": " + name,
        culprit.backtrace);
    entry.role = EventRole::race;
    culprit.step = entry.step;
    if (!journal.locks.describe(culprit, moment)) culprit.doing += "; it holds no mutex";
  }
  fail(run_, property, std::move(message), std::move(culprits));
}

void AccessReport::fail_for_race(const TaskMemory& self, std::uintptr_t address,
                                 const Side& earlier, const Side& later) {
  fail_for("data_race",
           "two threads use the same memory, one of them changes it, and nothing orders them" +
               describe_unseen_order(),
           self, address, {earlier, later});
}

void AccessReport::fail_for_use_after_free(const TaskMemory& self, std::uintptr_t address,
                                           const Side& use) {
  std::vector<Side> sides{use};
  if (const auto* block = block_around(address);
      block != nullptr && block->second.freed.place != 0) {
    const Deed& freed = block->second.freed;
    sides.insert(sides.begin(),
                 {freed.task, fmt::format("frees {} bytes", block->second.size), freed.place});
  }
  fail_for("use_after_free", "memory is used after it was freed", self, address, sides);
}

}  // namespace heddle::detail
