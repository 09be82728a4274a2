#include "kernel/object_names.hpp"

#include <fmt/format.h>
#include <unwind.h>

#include <algorithm>

#include "kernel/execution.hpp"

namespace heddle::detail {

std::vector<LiveFrame> unwind_stack() {
  std::vector<LiveFrame> frames;
  _Unwind_Backtrace(
      [](_Unwind_Context* context, void* data) {
        constexpr std::size_t deepest = 64;
        auto& found = *static_cast<std::vector<LiveFrame>*>(data);
        LiveFrame frame{_Unwind_GetIP(context), _Unwind_GetCFA(context)};
        if (!found.empty()) found.back().callers_stack_pointer = frame.stack_pointer;
        if (frame.return_address == 0 || found.size() == deepest) return _URC_END_OF_STACK;
        std::ranges::transform(preserved_registers, frame.registers.begin(),
                               [&](int number) { return _Unwind_GetGR(context, number); });
        found.push_back(frame);
        return _URC_NO_REASON;
      },
      &frames);
  return frames;
}

void ObjectNames::set_frames(const TaskState& task, std::vector<LiveFrame> frames) {
  if (finder_ == nullptr) return;
  if (task.id >= frames_.size()) frames_.resize(task.id + 1);
  frames_[task.id] = std::move(frames);
}

void ObjectNames::add_stand_in(const void* state, std::size_t size, std::uintptr_t address) {
  if (finder_ == nullptr) return;
  const auto begin = reinterpret_cast<std::uintptr_t>(state);
  // Their memory is used again once the program has freed its own.
  for (auto old = stand_ins_.upper_bound(begin);
       old != stand_ins_.end() && old->second.begin < begin + size;)
    old = stand_ins_.erase(old);
  stand_ins_[begin + size] = {begin, address};
}

std::uintptr_t ObjectNames::address_of(const Object& object) const {
  const auto own = reinterpret_cast<std::uintptr_t>(&object);
  const auto next = stand_ins_.upper_bound(own);
  return next != stand_ins_.end() && next->second.begin <= own ? next->second.address : own;
}

std::string ObjectNames::of(const Object& object, const TaskState* waiter) {
  // A look takes up to milliseconds, and a story is mostly read from its end.
  constexpr std::size_t most_early_looks = 1000;
  constexpr std::uint64_t last_steps = 1000;
  // No variable may lead to it where it is first used, as in `entries[index].key = 0`.
  constexpr int most_looks_each = 3;
  if (finder_ == nullptr || object.run != run_.id()) return "";
  // A look would change the state of that allocator, and with it how the run goes on.
  if (run_.engine.threads && run_.engine.threads->program_has_own_malloc()) return "";
  JournalWriter& journal = *run_.journal;
  Name& name = names_.try_emplace(object.id, Name{journal.moment()}).first->second;
  if (!name.text.empty() || name.looks == most_looks_each ||
      (looks_ >= most_early_looks && run_.steps() + last_steps < expected_steps_))
    return name.text;
  ++name.looks;
  ++looks_;
  name.text = look_up(address_of(object), waiter);
  if (!name.text.empty()) journal.rename_object(object, name.text, name.first_use);
  return name.text;
}

/// Those of the task that uses the address, of the one on whose stack it lies, and of the body.
std::vector<LiveFrame> ObjectNames::frames_around(std::uintptr_t address,
                                                  const TaskState* waiter) const {
  const TaskState* current = run_.in_task() ? &run_.task() : nullptr;
  std::vector<const TaskState*> tasks{waiter != nullptr ? waiter : current};
  for (TaskId id = run_.tasks.size(); id-- > 0;) {
    const TaskState& task = run_.tasks[id];
    const auto bottom = reinterpret_cast<std::uintptr_t>(task.fiber.stack.data());
    if (&task != tasks.front() && (id == 0 || address - bottom < task.fiber.stack.size()))
      tasks.push_back(&task);
  }
  std::vector<LiveFrame> frames;
  for (const TaskState* task : tasks) {
    if (task == nullptr || task->finished() || (task != current && task->id >= frames_.size()))
      continue;
    const std::vector<LiveFrame> own = task == current ? unwind_stack() : frames_[task->id];
    frames.insert(frames.end(), own.begin(), own.end());
  }
  return frames;
}

std::string ObjectNames::look_up(std::uintptr_t address, const TaskState* waiter) {
  if (finder_ == nullptr) return "";
  const std::vector<LiveFrame> frames = frames_around(address, waiter);
  std::string name;
  run_.journal->inspect([&] { name = finder_->name_at(address, frames); });
  if (name.empty()) return name;
  std::vector<std::uintptr_t>& bearers = bearers_[name];
  const auto index = std::ranges::find(bearers, address) - bearers.begin();
  if (index == std::ssize(bearers)) bearers.push_back(address);
  return index == 0 ? name : fmt::format("{}#{}", name, index + 1);
}

}  // namespace heddle::detail
