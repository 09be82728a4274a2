#include "faults/injector.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/duration_text.hpp"
#include "faults/node_state.hpp"
#include "kernel/cancellation.hpp"
#include "kernel/choosing.hpp"
#include "kernel/waiting.hpp"

namespace heddle::detail {
namespace {

const Fault* rule_named(const Rules& rules, std::string_view name) {
  const auto found = std::ranges::find(rules.faults, name, &Fault::name);
  return found != rules.faults.end() ? &*found : nullptr;
}

}  // namespace

Nanos unit_for(Nanos span) {
  Nanos unit = 1'000'000'000;
  while (unit > 1 && (span % unit != 0 || span / unit < 100)) unit /= 1000;
  return unit;
}

FaultInjector::FaultInjector(Execution& run)
    : run_(run),
      names_a_fault_(std::ranges::any_of(run.rules.faults,
                                         [](const Fault& rule) { return rule.name != "*"; })),
      injects_cancellation_(rule_named(run.rules, "cancel") != nullptr),
      follows_steps_(injects_cancellation_ || run.rules.max_stall != 0),
      delays_end_(run.rules.start) {
  run.faults = this;
}

bool FaultInjector::allows(const Fault& rule, std::string_view name) const {
  const Rules& rules = run_.rules;
  // Code that retries for as long as faults strike gets the second half of its steps to finish in.
  if (suspensions_ != 0 || run_.steps() > rules.max_steps / 2 || run_.watches.active())
    return false;
  if (rule.chance == 0.0 || (rule.until && run_.now() - rules.start >= rule.until->count()))
    return false;
  return !rule.at_most ||
         std::cmp_less(std::ranges::count(limited_strikes_, name, &FaultId::name), *rule.at_most);
}

void FaultInjector::note_reach(std::string_view name, bool struck) const {
  if (names_a_fault_) situation_named(run_.outcome.reach.faults, name).reached |= struck;
}

const Fault* FaultInjector::rule_for(std::string_view name) const {
  note_reach(name, false);
  const Fault* rule = rule_named(run_.rules, name);
  if (rule == nullptr && name != "cancel") rule = rule_named(run_.rules, "*");
  return rule != nullptr && allows(*rule, name) ? rule : nullptr;
}

const Fault* FaultInjector::rule_by_name(std::string_view name) const {
  const Fault* rule = rule_for(name);
  return rule != nullptr && rule->name == name ? rule : nullptr;
}

std::uint64_t FaultInjector::offer(std::string_view name, const Fault& rule, std::uint64_t bound) {
  return take_offer({FaultId::named(name), rule.chance}, rule, bound);
}

std::uint64_t FaultInjector::take_offer(const FaultOffer& offer, const Fault& rule,
                                        std::uint64_t bound) {
  const std::string_view name = offer.fault.name();
  const std::uint64_t value = choose_fault(run_, offer, bound);
  if (value != 0) last_strike_ = run_.now();
  // A cancellation may come too late to find its task.
  if (value != 0 && name != "cancel") note_reach(name, true);
  if (value != 0 && rule.at_most) {
    run_.touch_everything();
    limited_strikes_.push_back(offer.fault);
  }
  return value;
}

std::uint64_t FaultInjector::choose_detail(std::string_view name,
                                           std::optional<std::uint64_t> drawn,
                                           std::uint64_t bound) {
  if (bound == 0) return 0;
  const FaultId detail = FaultId::named(std::string(detail_prefix) += name);
  return choose_fault(run_, {detail, 1.0, drawn}, bound);
}

std::uint64_t FaultInjector::draw_below(std::uint64_t count) {
  Rng* rng = run_.scheduler.strategy().sampling_rng();
  return rng != nullptr ? rng->below(count) : 0;
}

FaultMix* FaultInjector::find_mix() {
  Rng* rng = run_.scheduler.strategy().sampling_rng();
  if (rng != nullptr && !mix_) mix_ = std::make_unique<FaultMix>(rng->next(), run_.rules.start);
  return mix_.get();
}

void FaultInjector::reseed(std::uint64_t seed) {
  if (mix_) mix_->reseed(scramble(seed));
}

FaultInjector::ClusterState& FaultInjector::cluster_state() {
  if (!cluster_) cluster_ = std::make_unique<ClusterState>(run_, *this);
  return *cluster_;
}

void FaultInjector::suspend() {
  ++suspensions_;
  if (cluster_ && !run_.watches.active()) cluster_->outages.end_all();
}

Nanos FaultInjector::offer_length(std::string_view name, Nanos usual) {
  const Fault* rule = rule_for(name);
  const Nanos longest = rule != nullptr && rule->up_to ? rule->up_to->count() : usual;
  if (rule == nullptr || longest <= 0) return 0;
  const Nanos unit = unit_for(longest);
  return unit * static_cast<Nanos>(offer(name, *rule, static_cast<std::uint64_t>(longest / unit)));
}

void FaultInjector::note_strike(std::string_view name, Nanos length, EventRole role) {
  if (!run_.recording()) return;
  const std::string extent = length != 0 ? " of " + duration_text(length) : "";
  run_.journal->note_fault(std::string(name) + extent).role = role;
}

void FaultInjector::note_strike_on_message(std::string_view name, Nanos length) {
  if (!run_.recording()) return;
  const std::string extent = length != 0 ? duration_text(length) + " for " : "";
  run_.journal->note_fault(fmt::format("{} of {}{}", name, extent, message_)).message =
      run_.steps();
}

void FaultInjector::note_delay(Nanos length) {
  delays_end_ = std::max(delays_end_, saturating_add(run_.now(), length));
}

std::string FaultInjector::describe_calm() const {
  if (!cluster_ || cluster_->cluster.members.empty() || !last_strike_) return "";
  return fmt::format(", though no fault has struck for {}, so the cluster makes no progress",
                     duration_text(run_.now() - *last_strike_));
}

void FaultInjector::follow_nodes() {
  follows_steps_ |= rule_for("restart") != nullptr;
  run_.update_interception();
}

void FaultInjector::follow_cluster() {
  follows_steps_ |= std::ranges::any_of(run_.rules.faults, [](const Fault& rule) {
    return rule.name == "*" || rule.name == "restart" || rule.name == "pause";
  });
  run_.update_interception();
}

void FaultInjector::set_cancellable(const TaskState& task, bool cancellable) {
  if (injects_cancellation_) cancellable_[task.id] = cancellable;
}

void FaultInjector::aim_at_waking(const TaskState& task) {
  if (injects_cancellation_) aimed_at_.insert(task.id);
}

bool FaultInjector::is_cancellable(const TaskState& task) const {
  if (const auto set = cancellable_.find(task.id); set != cancellable_.end()) return set->second;
  return injects_cancellation_ && task.id != 0 && task.id < first_protected_;
}

void FaultInjector::before_step(TaskState& task, Op next) {
  if (next == Op::stall) return;
  // A waiter's pending step must stay the one that a notification replaces.
  if (run_.rules.max_stall != 0 && task.scheduling.wait_queue == nullptr) offer_stall();
  if (cluster_ && (traits(next).cancellable || next == Op::io || next == Op::io_wait))
    cluster_->outages.offer_node_faults(task);
  if (traits(next).cancellable && task.cancellation == Cancellation::none &&
      may_be_cancelled(run_, task)) {
    if (NodeState* node = NodeState::of(task); node != nullptr && !node->is_member())
      node->offer_crash();
    if (is_cancellable(task)) offer_cancellation(task);
  }
  if (!cancellations_.empty()) carry_out_cancellations();
}

// The cancellation comes at once or some steps later, and so also while the task waits. For a task
// that is aimed at, the upper half of the values mean the moment at which it is next woken.
void FaultInjector::offer_cancellation(TaskState& task) {
  constexpr std::uint64_t longest_wait = 32;
  const Fault* rule = rule_for("cancel");
  const std::uint64_t steps =
      rule != nullptr ? offer("cancel", *rule, longest_wait * (aimed_at_.contains(task.id) ? 2 : 1))
                      : 0;
  if (steps == 0) return;
  set_cancellable(task, false);
  cancellations_.push_back({&task, steps > longest_wait ? on_waking : run_.steps() + steps - 1});
}

bool FaultInjector::is_due(PlannedCancellation& planned) const {
  if (planned.step != on_waking) return planned.step <= run_.steps();
  const TaskState& task = *planned.task;
  // A condition variable wakes its waiter by making it wait for the mutex instead.
  if (planned.awaited != nullptr) return !task.blocked() || task.pending.object != planned.awaited;
  if (task.blocked() && task.pending.cancellable) planned.awaited = task.pending.object;
  return task.finished();
}

void FaultInjector::carry_out_cancellations() {
  run_.touch_everything();
  if (suspensions_ != 0) return cancellations_.clear();
  for (PlannedCancellation& planned : cancellations_) {
    if (is_due(planned)) planned.step = 0;
  }
  std::erase_if(cancellations_, [&](const PlannedCancellation& planned) {
    if (planned.step != 0) return false;
    if (planned.task->finished()) return true;
    note_reach("cancel", true);
    note_strike("cancel " + planned.task->name);
    request_cancellation(run_, *planned.task);
    return true;
  });
}

void FaultInjector::offer_stall() {
  constexpr Nanos microsecond = 1000;
  const Fault usual{};
  const Fault* named = rule_named(run_.rules, "stall");
  const Fault& rule = named != nullptr ? *named : usual;
  if (!allows(rule, "stall")) return;
  const auto bound = static_cast<std::uint64_t>(run_.rules.max_stall / microsecond);
  const Nanos length = microsecond * static_cast<Nanos>(choose_stall(run_, rule.chance, bound));
  if (length == 0) return;
  if (rule.at_most) limited_strikes_.push_back(FaultId::named("stall"));
  note_reach("stall", true);
  note_strike("stall", length);
  note_delay(length);
  stall(run_, length);
}

}  // namespace heddle::detail
