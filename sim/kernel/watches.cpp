#include "kernel/watches.hpp"

#include <algorithm>
#include <exception>

#include "kernel/failure.hpp"
#include "kernel/teardown.hpp"

namespace heddle::detail {

void Watches::add(When when, const Check& check) {
  entries_.push_back({when, &check});
  run_.update_interception();
}

void Watches::remove(const Check& check) {
  std::erase_if(entries_, [&](const Entry& entry) { return entry.check == &check; });
  run_.update_interception();
}

bool Watches::has(When when) const {
  return std::ranges::find(entries_, when, &Entry::when) != entries_.end();
}

void Watches::set_active(bool active) {
  active_ = active;
  if (active) held_lock_ = nullptr;
  if (run_.engine.threads) run_.engine.threads->on_watch(active);
  run_.update_interception();
}

[[gnu::noinline]] void Watches::run_entries(When when) {
  for (std::size_t index = 0; index < entries_.size() && !run_.ended(); ++index) {
    if (entries_[index].when != when) continue;
    if (when == When::every_step) run_.touch_everything();
    set_active(true);
    try {
      (*entries_[index].check)();
    } catch (const RunEnded&) {
      // The failure is on record, unless the check met a held lock.
    } catch (...) {
      translate_exception(run_);
      fail_with_current_exception(run_, "a watch");
    }
    set_active(false);
  }
}

void Watches::require_all_hold() {
  run(When::every_step);
  if (!run_.ended()) return;
  await_teardown(run_);
  throw RunEnded{};
}

void Watches::read_consistently(const std::function<void()>& read) {
  while (true) {
    run_.touch_everything();
    set_active(true);
    std::exception_ptr error;
    try {
      read();
    } catch (...) {
      error = std::current_exception();
    }
    set_active(false);
    if (run_.ended()) require_all_hold();
    if (!met_held_lock()) {
      if (error) std::rethrow_exception(error);
      return;
    }
    Gate& gate = *held_lock_gate_;
    run_.step(*held_lock_, Op::peek, gate);
    run_.scheduler.set_gate(gate, gate.open);
  }
}

void Watches::glance(const std::function<void()>& read) {
  plotting_ = true;
  set_active(true);
  try {
    read();
  } catch (...) {
    // It has no value just now, and nobody has asked for one.
  }
  set_active(false);
  plotting_ = false;
}

[[gnu::noinline]] void Watches::pass_through(Object& object, Gate& gate) {
  if (gate.open || met_held_lock()) return;
  held_lock_ = &object;
  held_lock_gate_ = &gate;
}

}  // namespace heddle::detail
