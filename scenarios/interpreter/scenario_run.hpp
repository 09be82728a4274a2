#pragma once

#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "coverage/recorder.hpp"
#include "interpreter/actor_state.hpp"
#include "interpreter/attempts.hpp"
#include "interpreter/checks.hpp"
#include "interpreter/value_drawer.hpp"
#include "interpreter/work_limit.hpp"

namespace heddle::detail {

/// What an operation gave, or the text of what it threw.
struct CallResult {
  Value result{};
  std::optional<std::string> error{};
};

/// All that the actors of one run share: the model, the gates and each other.
class ScenarioRun final : IdleHandler {
 public:
  explicit ScenarioRun(const Scenario& scenario);
  ScenarioRun(const ScenarioRun&) = delete;
  ScenarioRun& operator=(const ScenarioRun&) = delete;
  ~ScenarioRun() { run_.idle.handler = nullptr; }

  /// The body of a run.
  void run_all();

  /// Every operation begins with a step on this.
  Object& system() { return system_; }
  CoverageRecorder& coverage() { return coverage_; }
  Checks& checks() { return checks_; }
  Attempts& attempts();
  ValueDrawer& drawer();
  WorkLimit& work_limit() { return work_limit_; }
  /// Numbers the goes at an `explore`.
  std::uint32_t next_visit() { return visits_++; }

  /// Throws `Cancelled`.
  CallResult call(const OperationSpec& operation, const std::vector<Value>& arguments);
  void signal(const std::string& gate);
  void wait(const std::string& gate);
  void cancel(const std::string& actor);
  /// An error has ended an actor.
  void on_actor_error(ActorState& instance, const std::string& message);

 private:
  struct Signal {
    explicit Signal(std::string its_name) : name(std::move(its_name)) {}
    std::string name;
    Gate gate{};
    Object object{"gate", name.c_str()};
  };

  struct Failure {
    std::string message;
    const Site* site = nullptr;
  };

  [[nodiscard]] void* model() const { return model_.get(); }
  void on_all_blocked() override;
  void start(ActorState& instance, const Actor& actor, const std::string& name);
  void run_alone(const Actor& actor, ActorState& instance);
  void run_actors();
  void join_actors(bool background);
  void sample();
  void let_delays_pass();
  void drain();
  void check_at_end();
  [[noreturn]] void fail_with(const Failure& failure);
  Signal& signal_named(const std::string& name);
  [[nodiscard]] Value observe(const Expectation& expectation) const;

  const Scenario& scenario_;
  Execution& run_;
  Object system_;
  std::shared_ptr<void> model_;
  CoverageRecorder coverage_;
  Checks checks_;
  std::optional<ValueDrawer> drawer_;
  WorkLimit work_limit_{run_};
  std::uint32_t visits_ = 0;
  std::map<std::string, Signal> signals_;
  SavedValues saved_;
  Scope common_scope_;
  std::vector<std::string> failures_;
  Failure first_failure_;
  /// An error outside any group. It fails the run once the teardown has had its turn.
  std::optional<Failure> fatal_error_;
  // Tasks come last, so that they end before what they use.
  std::optional<Attempts> attempts_;
  ActorState setup_;
  ActorState teardown_;
  std::deque<ActorState> instances_;
};

/// Carries out an actor's steps, then its `finally`.
void run_actor(ScenarioRun& scenario, ActorState& instance);

}  // namespace heddle::detail
