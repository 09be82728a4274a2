// Looking at a run without disturbing it: watches, observers and the journal.
#include <fmt/format.h>

#include <algorithm>

#include "kernel/kernel.hpp"

namespace heddle::detail {

void Kernel::update_careful() {
  bool careful = ending_ || observing_ || journal_ != nullptr || tracker_ != nullptr ||
                 held_ != nullptr || faults_.follows_steps() ||
                 (lifeline_ != nullptr && lifeline_->precise);
  for (const WatchEntry& watch : watches_) careful |= watch.when == When::every_step;
  set_careful(careful);
}

void Kernel::set_careful(bool careful) {
  careful_ = careful;
  quick_until_ = careful || strategy_->samples == nullptr ? 0 : alarm_;
}

[[gnu::noinline]] std::optional<Wake> Kernel::careful_step(Object& object, Op op, Gate& gate,
                                                           Nanos deadline) {
  TaskState& self = *current_;
  if (held_ != nullptr) fail("misuse", "a generator may not use heddle's primitives");
  if (observing_) {
    if (gate.open) return Wake::opened;
    if (deadline <= now_) return Wake::timed_out;
    fail("misuse", fmt::format("a watch or an observable may not wait, but one tried to {} ({})",
                               traits(op).name, name_of(object)));
  }
  if (faults_.follows_steps()) faults_.before_step(self, op);
  if (!watches_.empty()) run_watches(When::every_step);
  if (!ending_) {
    if (op == Op::yield) touch(clock_, true);
    if (journal_ != nullptr) self.backtrace = journal_->capture(outcome_.steps);
    return std::nullopt;
  }
  announce(self, object, op, gate, deadline);
  return_to_host();
  return step_while_ending(self);
}

void Kernel::set_observing(bool observing) {
  observing_ = observing;
  if (observing) obstacle_ = nullptr;
  if (extension_) extension_->on_observe(observing);
  update_careful();
}

void Kernel::add_watch(When when, const std::function<void()>& check) {
  watches_.push_back({when, &check});
  update_careful();
}

void Kernel::remove_watch(const std::function<void()>& check) {
  std::erase_if(watches_, [&](const WatchEntry& watch) { return watch.check == &check; });
  update_careful();
}

void Kernel::run_watches(When when) {
  for (std::size_t index = 0; index < watches_.size() && !ending_; ++index) {
    if (watches_[index].when != when) continue;
    if (when == When::every_step) touch_everything();
    set_observing(true);
    try {
      (*watches_[index].check)();
    } catch (const RunEnded&) {
      // The failure is on record, unless the check met a held lock.
    } catch (...) {
      if (interpret_exception != nullptr) interpret_exception(*this);
      fail_with_current_exception("a watch");
    }
    set_observing(false);
  }
}

void Kernel::check_watches() {
  run_watches(When::every_step);
  if (!ending_) return;
  return_to_host();
  throw RunEnded{};
}

void Kernel::observe(const std::function<void()>& look) {
  while (true) {
    touch_everything();
    set_observing(true);
    std::exception_ptr error;
    try {
      look();
    } catch (...) {
      error = std::current_exception();
    }
    set_observing(false);
    if (ending_) check_watches();
    if (obstacle_ == nullptr) {
      if (error) std::rethrow_exception(error);
      return;
    }
    Gate& gate = *obstacle_gate_;
    step(*obstacle_, Op::peek, gate);
    set_gate(gate, gate.open);
  }
}

[[gnu::noinline]] void Kernel::peek_through(Object& object, Gate& gate) {
  if (gate.open || obstacle_ != nullptr) return;
  obstacle_ = &object;
  obstacle_gate_ = &gate;
}

void Kernel::hold(RealLock& lock) {
  if (held_ != nullptr)
    fail("misuse", "a generator may not call heddle::draw; use RapidCheck's * instead");
  held_ = &lock;
  lock.lock();
  set_careful(true);
  if (extension_) extension_->on_hold();
}

void Kernel::release_held() {
  if (held_ != nullptr) std::exchange(held_, nullptr)->unlock();
  if (extension_) extension_->on_hold();
  update_careful();
}

void Kernel::count_situation(std::string_view name, bool reached) {
  auto& situations = outcome_.situations;
  auto known = std::ranges::find(situations, name, &Situation::name);
  if (known == situations.end()) known = situations.insert(known, {std::string(name)});
  known->reached |= reached && !ending_;
}

[[gnu::noinline]] void Kernel::follow_touch(const Object& object, bool writes) {
  if (ending_) return;
  if (tracker_ != nullptr) tracker_->on_touch(object.id, writes);
  if (extension_ && !current_->in_plain_call && &object != &clock_ && &object != ambient_)
    extension_->on_use(object, Op::peek);
}

[[gnu::noinline]] void Kernel::follow_step(const TaskState& task) {
  // A yield or a sleep is how tests let tasks interleave over plain data, which is invisible.
  // The clock stands in for all such data.
  if (task.op == Op::yield || task.op == Op::sleep) touch(clock_, true);
  if (ambient_ != nullptr && !task.scripted) touch(*ambient_, true);
  if (journal_ != nullptr) journal_step(task);
}

void Kernel::journal_step(const TaskState& task) {
  std::string text(traits(task.op).name);
  if (task.op == Op::sleep || task.op == Op::wake || task.op == Op::changed) text = "wake";
  if (task.op == Op::stall) text = "goes on after a stall";
  if (task.object != &clock_ && task.object != &task.self) (text += ' ') += name_of(*task.object);
  journal_->entries.push_back({.step = outcome_.steps,
                               .elapsed = now_ - rules_.start,
                               .task = task.id,
                               .text = std::move(text),
                               .backtrace = task.backtrace,
                               .site = task.site,
                               .woken_by = task.woken_by});
}

[[gnu::noinline]] void Kernel::note(std::string text) {
  journal_->entries.push_back({.is_step = false,
                               .step = outcome_.steps,
                               .elapsed = now_ - rules_.start,
                               .task = current_->id,
                               .text = std::move(text),
                               .backtrace = journal_->capture(outcome_.steps),
                               .site = current_->site});
}

[[gnu::noinline]] void Kernel::describe_step(std::string_view detail) {
  (journal_->entries.back().text += ' ') += detail;
}

void Kernel::rename_step(std::string text) { journal_->entries.back().text = std::move(text); }

bool recording() noexcept { return running_kernel != nullptr && running_kernel->recording(); }

}  // namespace heddle::detail
