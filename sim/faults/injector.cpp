#include "faults/injector.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "faults/node_state.hpp"
#include "kernel/duration_text.hpp"
#include "kernel/kernel.hpp"

namespace heddle::detail {
namespace {

std::uint64_t key_of(std::string_view name) {
  std::uint64_t key = 0;
  for (const char letter : name) key = derive(key, static_cast<unsigned char>(letter));
  return key;
}

const Fault* rule_named(const Rules& rules, std::string_view name) {
  const auto found = std::ranges::find(rules.faults, name, &Fault::name);
  return found != rules.faults.end() ? &*found : nullptr;
}

}  // namespace

Nanos grain_of(Nanos span) {
  Nanos grain = 1'000'000'000;
  while (grain > 1 && (span % grain != 0 || span / grain < 100)) grain /= 1000;
  return grain;
}

void Injector::begin_run() {
  const Rules& rules = kernel_.rules();
  follows_steps_ = rules.max_stall != 0 || rule_named(rules, "cancel") != nullptr;
  truces = stalled = 0;
  spares_new_tasks = false;
  over_at_ = rules.start;
  limited_strikes_.clear();
  doomed_.clear();
}

bool Injector::allows(const Fault& rule, std::string_view name) const {
  const Rules& rules = kernel_.rules();
  // Code that retries for as long as faults strike gets the second half of its steps to finish in.
  if (truces != 0 || kernel_.steps() > rules.max_steps / 2 || kernel_.observing()) return false;
  if (rule.chance == 0.0 || (rule.until && kernel_.now() - rules.start >= rule.until->count()))
    return false;
  return !rule.at_most ||
         std::cmp_less(std::ranges::count(limited_strikes_, key_of(name)), *rule.at_most);
}

const Fault* Injector::rule_for(std::string_view name) const {
  const Fault* rule = rule_named(kernel_.rules(), name);
  if (rule == nullptr && name != "cancel") rule = rule_named(kernel_.rules(), "*");
  return rule != nullptr && allows(*rule, name) ? rule : nullptr;
}

std::uint64_t Injector::offer(std::string_view name, const Fault& rule, std::uint64_t bound) {
  const std::uint64_t value = kernel_.choose_fault({key_of(name), rule.chance}, bound);
  if (value != 0 && rule.at_most) {
    kernel_.touch_everything();
    limited_strikes_.push_back(key_of(name));
  }
  return value;
}

Nanos Injector::offer_length(std::string_view name, Nanos usual) {
  const Fault* rule = rule_for(name);
  const Nanos longest = rule != nullptr && rule->up_to ? rule->up_to->count() : usual;
  if (rule == nullptr || longest <= 0) return 0;
  const Nanos grain = grain_of(longest);
  return grain *
         static_cast<Nanos>(offer(name, *rule, static_cast<std::uint64_t>(longest / grain)));
}

void Injector::tell(std::string_view name, Nanos length) {
  kernel_.note(length == 0 ? std::string(name)
                           : fmt::format("{} of {}", name, duration_text(length)));
  kernel_.journal()->entries.back().is_fault = true;
}

void Injector::lasts(Nanos length) {
  over_at_ = std::max(over_at_, saturating_add(kernel_.now(), length));
}

void Injector::follow_nodes() {
  follows_steps_ |= rule_for("restart") != nullptr;
  kernel_.update_careful();
}

void Injector::before_step(TaskState& self, Op op) {
  if (self.stalling || kernel_.ending()) return;
  // A waiter's announced step must stay the one that a notification replaces.
  if (kernel_.rules().max_stall != 0 && self.enlisted == nullptr) offer_stall(self);
  if (traits(op).cancellable && self.cancellation == Cancellation::none &&
      kernel_.may_be_cancelled(self)) {
    if (self.node != nullptr) self.node->offer_crash();
    if (!self.spared) offer_cancellation(self);
  }
  if (doomed_.empty()) return;
  kernel_.touch_everything();
  std::erase_if(doomed_, [&](const auto& doom) {
    const auto [task, step] = doom;
    if (truces == 0 && step > kernel_.steps()) return false;
    if (truces != 0 || task->finished()) return true;
    if (kernel_.recording()) tell("cancel " + task->name, 0);
    kernel_.request_cancellation(*task);
    return true;
  });
}

// It comes at once or some steps later, and so also while the task waits.
void Injector::offer_cancellation(TaskState& self) {
  constexpr std::uint64_t longest_wait = 32;
  const Fault* rule = rule_for("cancel");
  const std::uint64_t steps = rule != nullptr ? offer("cancel", *rule, longest_wait) : 0;
  if (steps == 0) return;
  self.spared = true;
  doomed_.emplace_back(&self, kernel_.steps() + steps - 1);
}

void Injector::offer_stall(TaskState& self) {
  constexpr Nanos microsecond = 1000;
  static const Fault usual{};
  const Fault* named = rule_named(kernel_.rules(), "stall");
  const Fault& rule = named != nullptr ? *named : usual;
  if (!allows(rule, "stall")) return;
  const auto bound = static_cast<std::uint64_t>(kernel_.rules().max_stall / microsecond);
  const Nanos length = microsecond * static_cast<Nanos>(kernel_.choose_stall(rule.chance, bound));
  if (length == 0) return;
  if (rule.at_most) limited_strikes_.push_back(key_of("stall"));
  if (kernel_.recording()) tell("stall", length);
  lasts(length);
  kernel_.stall(self, length);
}

}  // namespace heddle::detail
