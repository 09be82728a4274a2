#pragma once

#include <deque>
#include <functional>

#include "interpreter/actor_state.hpp"

namespace heddle::detail {

/// Makes the calls of `explore` and `attempt`, which may block for good. A task of their own makes
/// them, so that the actor can go on without one that cannot be cancelled.
class Attempts {
 public:
  /// Takes one step, or gives false if none is left. It may outlive the actor.
  using NextStep = std::function<bool()>;
  enum class Pauses : std::uint8_t { kept, may_be_cut };

  explicit Attempts(Execution& run) : run_(run) {}

  /// Takes all the steps for `actor`, whose task must be the current one. Throws `Cancelled`.
  void take_all(ActorState& actor, const NextStep& next, Pauses pauses);
  /// For when every task is blocked: ends one step that is not worth waiting for, if there is one.
  /// `actor_will_wake` says that an actor outside the background waits for a time.
  bool give_up_one(bool actor_will_wake);
  [[nodiscard]] bool has_abandoned_call() const;

 private:
  struct Caller {
    NextStep next;
    Pauses pauses = Pauses::kept;
    Object object{"end of", "the calls"};
    Gate released{};  ///< Opens when the actor can go on.
    std::uint64_t step_began = 0;
    bool giving_up = false;  ///< Its cancellation is for the current step only.
    bool cancelled = false;  ///< The actor is to end.
    bool abandoned = false;
    Task task{};
  };

  void work(Caller& caller);
  [[nodiscard]] bool is_hopeless(const Caller& caller, bool actor_will_wake) const;

  Execution& run_;
  std::deque<Caller> callers_;
  std::vector<Caller*> active_;
};

}  // namespace heddle::detail
