#include "kernel/journal_writer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <heddle/on_exit.hpp>

#include "kernel/diagnosis.hpp"
#include "kernel/execution.hpp"

namespace heddle::detail {

JournalWriter::JournalWriter(Execution& run, Journal& journal, bool takes_backtraces,
                             std::span<const Choice> expected, VariableFinder* variables)
    : names(run, takes_backtraces ? variables : nullptr, count_steps(expected)),
      run_(run),
      journal_(journal),
      takes_backtraces_(takes_backtraces),
      may_inspect_(takes_backtraces && variables != nullptr) {
  for (const Choice& choice : expected) {
    if (choice.kind != ChoiceKind::step) continue;
    if (choice.task >= last_steps_.size()) last_steps_.resize(choice.task + 1);
    last_steps_[choice.task] = ++expected_steps_;
  }
  journal.entries.reserve(expected_steps_ + expected_steps_ / 2);
  run.journal = this;
  run.observers.add(*this);
}

void JournalWriter::on_spawn(const TaskState& task) {
  journal_.task_names.push_back(task.name);
  task_backtraces_.push_back(run_.in_task() ? capture_backtrace() : 0);
  // What a thread does before it creates another is ordered before that one, and the rest is not.
  if (run_.engine.threads && run_.in_task() && run_.reporting())
    note("creates " + task.name, task_backtraces_.back());
}

void JournalWriter::before_step(const TaskState& task, Op /*next*/) {
  std::vector<LiveFrame> frames = unwind();
  task_backtraces_[task.id] = add_backtrace(frames);
  names.set_frames(task, std::move(frames));
}

void JournalWriter::on_step(const TaskState& task) {
  const Op op = task.pending.op;
  std::string text(traits(op).name);
  if (op == Op::sleep || op == Op::wake || op == Op::changed) text = "wake";
  if (op == Op::watch) text = "wait on";
  if (op == Op::stall) text = "goes on after a stall";
  const Object* object = task.pending.object;
  const bool has_name = object != &run_.clock && object != &task.self && op != Op::fence;
  // The step of a system call is renamed at once.
  std::string name = has_name && op != Op::io && op != Op::io_wait ? name_of(*object) : "";
  if (!name.empty()) (text += ' ') += name;
  JournalEntry& entry = add_entry(task, std::move(text), backtrace_of(task));
  entry.woken_by = task.pending.woken_by;
  if (op == Op::now) entry.role = EventRole::detail;
  if (!takes_backtraces_) return;
  if (op == Op::unlock || op == Op::unlock_shared) note_release(*object);
  if ((op == Op::lock || op == Op::try_lock || op == Op::lock_shared) && task.pending.gate->open) {
    if (op == Op::lock_shared) name += " for reading";
    locks.take(moment(), task.id, object->id, std::move(name), entry.backtrace);
  }
}

void JournalWriter::note_release(const Object& lock) {
  if (takes_backtraces_) locks.release(moment(), run_.task().id, lock.id);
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

[[gnu::noinline]] JournalEntry& JournalWriter::note(std::string text) {
  return note(std::move(text), capture_backtrace());
}

JournalEntry& JournalWriter::note(std::string text, std::uint32_t backtrace) {
  JournalEntry& entry = add_entry(run_.task(), std::move(text), backtrace);
  entry.is_step = false;
  return entry;
}

JournalEntry& JournalWriter::insert_note(std::size_t moment, TaskId task, std::string text,
                                         std::uint32_t backtrace) {
  const auto next = journal_.entries.begin() + static_cast<std::ptrdiff_t>(moment);
  const JournalEntry& before = next[-1];
  return *journal_.entries.insert(next, {.is_step = false,
                                         .step = before.step,
                                         .elapsed = before.elapsed,
                                         .task = task,
                                         .text = std::move(text),
                                         .backtrace = backtrace,
                                         .site = before.task == task ? before.site : nullptr});
}

void JournalWriter::note_event(std::string text) {
  JournalEntry& entry = add_entry(run_.tasks[0], std::move(text), 0);
  entry.is_step = false;
  entry.site = nullptr;
}

JournalEntry& JournalWriter::note_fault(std::string text) {
  return note_fault(std::move(text), capture_backtrace());
}

JournalEntry& JournalWriter::note_fault(std::string text, std::uint32_t backtrace,
                                        std::vector<Mention> mentions) {
  JournalEntry& entry = note(std::move(text), backtrace);
  entry.is_fault = true;
  entry.mentions = std::move(mentions);
  return entry;
}

[[gnu::noinline]] void JournalWriter::describe_step(std::string_view detail) {
  (journal_.entries.back().text += ' ') += detail;
}

JournalEntry& JournalWriter::rename_step(std::string text) {
  journal_.entries.back().text = std::move(text);
  return journal_.entries.back();
}

void JournalWriter::rename_object(const Object& object, const std::string& name,
                                  std::size_t moment) {
  const std::string before = fmt::format("{}#{}", object.kind, object.id);
  const std::string after = fmt::format("{} {}", object.kind, name);
  for (JournalEntry& entry : std::span(journal_.entries).subspan(moment)) {
    const std::size_t at = entry.text.find(before);
    if (at == std::string::npos) continue;
    if (const char next = entry.text[at + before.size()]; next >= '0' && next <= '9') continue;
    entry.text.replace(at, before.size(), after);
    for (Mention& mention : entry.mentions) {
      if (mention.offset > at) mention.offset += after.size() - before.size();
    }
  }
  locks.rename(object.id, before, after);
}

JournalEntry& JournalWriter::current_step() {
  return *std::ranges::find(journal_.entries.rbegin(), journal_.entries.rend(), true,
                            &JournalEntry::is_step);
}

void JournalWriter::inspect(const std::function<void()>& look) {
  if (!may_inspect_) return;
  journal_.is_inspecting = true;
  const OnExit finish([this] { journal_.is_inspecting = false; });
  run_.unobserved(look);
}

void JournalWriter::plot(std::string_view name, double value, std::optional<double> limit) {
  if (!takes_backtraces_ || !std::isfinite(value)) return;
  auto plot = std::ranges::find(journal_.plots, name, &Plot::name);
  if (plot == journal_.plots.end()) plot = journal_.plots.insert(plot, {std::string(name)});
  if (limit && std::isfinite(*limit)) plot->limit = limit;
  if (plot->points.empty() || plot->points.back().second != value)
    plot->points.emplace_back(run_.steps(), value);
}

std::vector<LiveFrame> JournalWriter::unwind() const {
  constexpr std::uint64_t each_end = 50'000;
  const std::uint64_t step = run_.steps();
  const TaskId task = run_.in_task() ? run_.task().id : 0;
  const bool is_wanted = step <= each_end || step + each_end >= expected_steps_ ||
                         task >= last_steps_.size() || step >= last_steps_[task];
  return takes_backtraces_ && is_wanted ? unwind_stack() : std::vector<LiveFrame>();
}

std::uint32_t JournalWriter::capture_backtrace() { return add_backtrace(unwind()); }

std::uint32_t JournalWriter::add_backtrace(const std::vector<LiveFrame>& frames) {
  Backtrace addresses(frames.size());
  std::ranges::transform(frames, addresses.begin(), &LiveFrame::return_address);
  return add_backtrace(std::move(addresses));
}

std::uint32_t JournalWriter::add_backtrace(Backtrace frames) {
  const auto [entry, added] = backtrace_indices_.emplace(
      std::move(frames), static_cast<std::uint32_t>(journal_.backtraces.size()));
  if (added) journal_.backtraces.push_back(entry->first);
  return entry->second;
}

bool recording() noexcept { return current_run != nullptr && current_run->recording(); }

}  // namespace heddle::detail
