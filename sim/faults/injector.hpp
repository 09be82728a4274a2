#pragma once

#include <cstdint>
#include <heddle/fault.hpp>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string_view>
#include <vector>

#include "faults/mix.hpp"
#include "faults/outages.hpp"
#include "kernel/execution.hpp"

namespace heddle::detail {

/// Decides which faults may strike in one run, and asks the strategy whether they do.
class FaultInjector final : public FaultSource {
 public:
  /// Becomes the fault source of `run`.
  explicit FaultInjector(Execution& run);

  /// The rule under which that fault may strike now; null if it may not.
  [[nodiscard]] const Fault* rule_for(std::string_view name) const;
  /// The same for a fault that `*` does not turn on.
  [[nodiscard]] const Fault* rule_by_name(std::string_view name) const;
  /// From 1 to `bound` if it strikes, and otherwise 0.
  std::uint64_t offer(std::string_view name, const Fault& rule, std::uint64_t bound);
  /// The same for a fault of a cluster. In a sampled run, and unless the rule has a chance,
  /// `draw(FaultMix&, FaultId)` gives the answer.
  template <class Draw>
  std::uint64_t offer_from_mix(std::string_view name, const Fault& rule, std::uint64_t bound,
                               Draw draw) {
    FaultOffer offer{FaultId::named(name), rule.chance};
    if (FaultMix* mix = rule.chance ? nullptr : find_mix()) offer.drawn = draw(*mix, offer.fault);
    return take_offer(offer, rule, bound);
  }
  /// Settles something about a fault that has struck, from 0, the simplest, to `bound`. A sampler
  /// takes `drawn`, if there is one.
  std::uint64_t choose_detail(std::string_view name, std::optional<std::uint64_t> drawn,
                              std::uint64_t bound);
  /// A random number for a sampler to take; 0 in any other run.
  std::uint64_t draw_below(std::uint64_t count);
  /// For a fault that has a length: that length, or zero if it does not strike.
  Nanos offer_length(std::string_view name, Nanos usual);
  /// Writes into the journal, if there is one, that a fault has struck.
  void note_strike(std::string_view name, Nanos length = 0, EventRole role = EventRole::none);
  /// Says what the current step is sending, as in "a's message to b". Only for a journal.
  void describe_message(std::string description) { message_ = std::move(description); }
  /// As `note_strike`, for a fault that has hit that message.
  void note_strike_on_message(std::string_view name, Nanos length = 0);

  /// Says that a fault holds something up for `length` from now.
  void note_delay(Nanos length);
  /// By this time, all that faults have held up so far will have gone on.
  [[nodiscard]] Nanos delays_end() const { return delays_end_; }

  /// The user's code has asked about that fault.
  void note_question(std::string_view name) { has_own_clock_jump_ |= name == "clock_jump"; }
  [[nodiscard]] bool has_own_clock_jump() const { return has_own_clock_jump_; }

  /// These two are made when they are first needed.
  Cluster& cluster() { return cluster_state().cluster; }
  Outages& outages() { return cluster_state().outages; }
  [[nodiscard]] bool has_cluster() const { return cluster_ != nullptr; }

  /// No fault strikes until `resume` has been called as often as this, and all outages end.
  void suspend();
  void resume() { --suspensions_; }

  /// A node exists, so the fault `restart` needs to see every step.
  void follow_nodes();
  /// The same for the faults of a cluster's members.
  void follow_cluster();
  /// Says whether the fault `cancel` may strike `task`. By default it may strike all but the body.
  void set_cancellable(const TaskState& task, bool cancellable);
  /// Lets `cancel` also strike `task` between a wake-up and its acting on it, however long it
  /// waits.
  void aim_at_waking(const TaskState& task);
  [[nodiscard]] bool is_cancellable(const TaskState& task) const;
  /// Changes that default for the tasks that are spawned from now on.
  void protect_new_tasks() { first_protected_ = run_.tasks.size(); }

 private:
  struct PlannedCancellation {
    TaskState* task;
    std::uint64_t step;
    const Object* awaited = nullptr;  ///< For `on_waking`, once the task has been seen to wait.
  };
  struct ClusterState {
    ClusterState(Execution& run, FaultInjector& faults)
        : cluster(run), outages(run, faults, cluster) {}
    Cluster cluster;
    Outages outages;
  };
  static constexpr std::uint64_t on_waking = UINT64_MAX;  ///< In place of a step.

  [[nodiscard]] bool follows_steps() const override { return follows_steps_; }
  void before_step(TaskState& task, Op next) override;
  [[nodiscard]] std::string describe_calm() const override;
  void reseed(std::uint64_t seed) override;

  [[nodiscard]] bool allows(const Fault& rule, std::string_view name) const;
  void note_reach(std::string_view name, bool struck) const;
  std::uint64_t take_offer(const FaultOffer& offer, const Fault& rule, std::uint64_t bound);
  /// Null unless the run is sampled.
  FaultMix* find_mix();
  ClusterState& cluster_state();
  void offer_cancellation(TaskState& task);
  [[nodiscard]] bool is_due(PlannedCancellation& planned) const;
  void carry_out_cancellations();
  void offer_stall();

  Execution& run_;
  bool names_a_fault_;
  bool injects_cancellation_;
  bool follows_steps_;
  bool has_own_clock_jump_ = false;
  std::uint32_t suspensions_ = 0;
  TaskId first_protected_ = UINT32_MAX;
  Nanos delays_end_;
  std::optional<Nanos> last_strike_;
  std::string message_;
  std::vector<FaultId> limited_strikes_;  ///< One for each strike of a fault that has an `at_most`.
  std::map<TaskId, bool> cancellable_;
  std::set<TaskId> aimed_at_;
  std::vector<PlannedCancellation> cancellations_;
  std::unique_ptr<FaultMix> mix_;
  std::unique_ptr<ClusterState> cluster_;
};

inline FaultInjector& faults_of(Execution& run) { return static_cast<FaultInjector&>(*run.faults); }

/// The coarsest of seconds, milliseconds and so on that divides `span` into 100 whole parts or
/// more. Finer values would be harder to read, and would almost never tie.
Nanos unit_for(Nanos span);

}  // namespace heddle::detail
