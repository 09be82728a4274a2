#include <fmt/format.h>

#include <cerrno>
#include <heddle/require.hpp>
#include <system_error>

#include "faults/injector.hpp"
#include "faults/node_state.hpp"
#include "kernel/choosing.hpp"
#include "kernel/diagnosis.hpp"
#include "kernel/waiting.hpp"

namespace heddle::detail {

StoreCore::~StoreCore() {
  if (writer_ != nullptr) std::erase(writer_->stores, this);
}

void StoreCore::begin_read() const { Execution::current("Store").step(object_, Op::read); }

bool StoreCore::begin_write() {
  Execution& run = Execution::current("Store");
  unless_cancelled(run.step(object_, Op::put));
  if (run.recording()) run.journal->rename_step("write " + name_of(object_));
  if (NodeState* node = NodeState::of(run.task()); node != nullptr && node != writer_) {
    if (writer_ != nullptr) std::erase(writer_->stores, this);
    writer_ = node;
    node->stores.push_back(this);
  }
  if (is_unwinding_after_crash(run.task())) return false;
  offer_error("store.disk_full", ENOSPC);
  offer_error("store.io_error", EIO);
  if (run.reporting()) write_steps_.push_back(run.steps());
  return true;
}

void StoreCore::describe_entry(Show show_key, const void* key, Show show_value, const void* value) {
  const std::string name = shown(show_key, key);
  const std::string contents = value != nullptr ? shown(show_value, value) : "nothing";
  if (name.empty() && contents.empty()) return;
  current_run->journal->current_step().text += fmt::format(
      ": {}{}{}", name.empty() ? "?" : "key " + name, contents.empty() ? "" : " = ", contents);
}

bool StoreCore::begin_sync() {
  Execution& run = Execution::current("Store");
  unless_cancelled(run.step(object_, Op::drain));
  if (run.recording()) run.journal->rename_step("sync " + name_of(object_));
  if (is_unwinding_after_crash(run.task())) return false;
  offer_error("store.io_error", EIO);
  write_steps_.clear();
  return true;
}

void StoreCore::offer_error(const char* fault, int error) const {
  FaultInjector& faults = faults_of(*current_run);
  const Fault* rule = faults.rule_by_name(fault);
  if (rule == nullptr || faults.offer(fault, *rule, 1) == 0) return;
  faults.note_strike(fmt::format("{} on {}", fault, name_of(object_)));
  throw std::system_error(error, std::generic_category(), name_of(object_));
}

void StoreCore::offer_torn_write() {
  constexpr std::string_view fault = "store.torn_write";
  FaultInjector& faults = faults_of(*current_run);
  const Fault* rule = faults.rule_by_name(fault);
  const std::size_t parts = rule != nullptr && unsynced() != 0 ? count_parts() : 0;
  const std::uint64_t lost = parts > 1 ? faults.offer(fault, *rule, parts - 1) : 0;
  if (lost == 0) return;
  faults.note_strike(fmt::format("{}: the last write to {} keeps {} of its {} parts", fault,
                                 name_of(object_), parts - lost, parts),
                     0, EventRole::lost_write);
  tear(parts - lost);
}

void StoreCore::describe_losses(std::size_t lost) const {
  JournalWriter& journal = *current_run->journal;
  const std::vector<JournalEntry>& entries = journal.written().entries;
  for (const std::uint64_t step :
       std::span(write_steps_).last(std::min(lost, write_steps_.size()))) {
    const auto write = std::ranges::lower_bound(entries, step, {}, &JournalEntry::step);
    if (write == entries.end()) continue;
    journal
        .note(fmt::format("step {} was not synced, and is lost: {}", step, write->text),
              write->backtrace)
        .role = EventRole::lost_write;
  }
}

void StoreCore::lose_power() {
  Execution& run = *current_run;
  run.touch(object_, true);
  if (unsynced() == 0) return;
  // As a fault, so that the shrinker does not hand it on from one crash to another.
  const std::uint64_t kept = choose_fault(run, {FaultId(), 0.75}, unsynced());
  if (run.reporting()) describe_losses(unsynced() - kept);
  write_steps_.clear();
  undo_all_but(kept);
  offer_torn_write();
  forget_undo();
}

}  // namespace heddle::detail
