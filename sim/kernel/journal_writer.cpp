#include "kernel/journal_writer.hpp"

#include <unwind.h>

#include <algorithm>
#include <cmath>

#include "kernel/diagnosis.hpp"
#include "kernel/execution.hpp"

namespace heddle::detail {

JournalWriter::JournalWriter(Execution& run, Journal& journal, bool takes_backtraces,
                             std::uint64_t expected_steps)
    : run_(run),
      journal_(journal),
      takes_backtraces_(takes_backtraces),
      expected_steps_(expected_steps) {
  journal.entries.reserve(expected_steps + expected_steps / 2);
  run.journal = this;
  run.observers.add(*this);
}

void JournalWriter::on_spawn(const TaskState& task) {
  journal_.task_names.push_back(task.name);
  task_backtraces_.push_back(run_.in_task() ? capture_backtrace() : 0);
}

void JournalWriter::before_step(const TaskState& task, Op /*next*/) {
  task_backtraces_[task.id] = capture_backtrace();
}

void JournalWriter::on_step(const TaskState& task) {
  const Op op = task.pending.op;
  std::string text(traits(op).name);
  if (op == Op::sleep || op == Op::wake || op == Op::changed) text = "wake";
  if (op == Op::stall) text = "goes on after a stall";
  if (const Object* object = task.pending.object;
      object != &run_.clock && object != &task.self && op != Op::fence)
    (text += ' ') += name_of(*object);
  add_entry(task, std::move(text), backtrace_of(task)).woken_by = task.pending.woken_by;
}

JournalEntry& JournalWriter::add_entry(const TaskState& task, std::string text,
                                       std::uint32_t backtrace) {
  return journal_.entries.emplace_back(JournalEntry{.step = run_.steps(),
                                                    .elapsed = run_.now() - run_.rules.start,
                                                    .task = task.id,
                                                    .text = std::move(text),
                                                    .backtrace = backtrace,
                                                    .site = task.site});
}

[[gnu::noinline]] void JournalWriter::note(std::string text) {
  add_entry(run_.task(), std::move(text), capture_backtrace()).is_step = false;
}

void JournalWriter::note_event(std::string text) {
  JournalEntry& entry = add_entry(run_.tasks[0], std::move(text), 0);
  entry.is_step = false;
  entry.site = nullptr;
}

void JournalWriter::note_fault(std::string text) {
  note(std::move(text));
  journal_.entries.back().is_fault = true;
}

void JournalWriter::note_fault(std::string text, std::uint32_t backtrace,
                               std::vector<Mention> mentions) {
  JournalEntry& entry = add_entry(run_.task(), std::move(text), backtrace);
  entry.is_step = false;
  entry.is_fault = true;
  entry.mentions = std::move(mentions);
}

[[gnu::noinline]] void JournalWriter::describe_step(std::string_view detail) {
  (journal_.entries.back().text += ' ') += detail;
}

void JournalWriter::rename_step(std::string text) {
  journal_.entries.back().text = std::move(text);
}

void JournalWriter::plot(std::string_view name, double value, std::optional<double> limit) {
  if (!takes_backtraces_ || !std::isfinite(value)) return;
  auto plot = std::ranges::find(journal_.plots, name, &Plot::name);
  if (plot == journal_.plots.end()) plot = journal_.plots.insert(plot, {std::string(name)});
  if (limit && std::isfinite(*limit)) plot->limit = limit;
  if (plot->points.empty() || plot->points.back().second != value)
    plot->points.emplace_back(run_.steps(), value);
}

std::uint32_t JournalWriter::capture_backtrace() {
  constexpr std::uint64_t each_end = 50'000;
  const std::uint64_t step = run_.steps();
  if (!takes_backtraces_ || (step > each_end && step + each_end < expected_steps_)) return 0;
  constexpr std::size_t deepest = 64;
  Backtrace frames;
  _Unwind_Backtrace(
      [](_Unwind_Context* context, void* data) {
        auto& found = *static_cast<Backtrace*>(data);
        if (const std::uintptr_t address = _Unwind_GetIP(context)) found.push_back(address);
        return found.size() < deepest ? _URC_NO_REASON : _URC_END_OF_STACK;
      },
      &frames);
  return add_backtrace(std::move(frames));
}

std::uint32_t JournalWriter::add_backtrace(Backtrace frames) {
  const auto [entry, added] = backtrace_indices_.emplace(
      std::move(frames), static_cast<std::uint32_t>(journal_.backtraces.size()));
  if (added) journal_.backtraces.push_back(entry->first);
  return entry->second;
}

bool recording() noexcept { return current_run != nullptr && current_run->recording(); }

}  // namespace heddle::detail
