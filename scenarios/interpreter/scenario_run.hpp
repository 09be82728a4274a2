#pragma once

#include <deque>
#include <heddle/task.hpp>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "interpreter/evaluate.hpp"
#include "kernel/execution.hpp"
#include "language/scenario.hpp"

namespace heddle::detail {

/// One actor in one run.
struct ActorState {
  enum class Status : std::uint8_t { active, done, cancelled, failed };
  const Actor* actor = nullptr;
  Scope scope;
  Status state = Status::active;
  Task task{};
};

/// All that the actors of one run share: the model, the gates and each other.
class ScenarioRun {
 public:
  explicit ScenarioRun(const Scenario& scenario);

  /// The body of a run.
  void run_all();

  [[nodiscard]] void* model() const { return model_.get(); }
  /// Every operation begins with a step on this.
  Object& system() { return system_; }

  void signal(const std::string& gate);
  void wait(const std::string& gate);
  void cancel(const std::string& actor);
  void expect(const std::vector<Expectation>& expectations, const Scope& scope);
  /// An error has ended an actor.
  void on_actor_error(ActorState& instance, const std::string& message);
  /// Fails the run as `expect`, unless a property fails first.
  [[noreturn]] void fail_expectation(std::string message);

 private:
  struct Signal {
    explicit Signal(std::string its_name) : name(std::move(its_name)) {}
    std::string name;
    Gate gate{};
    Object object{"gate", name.c_str()};
  };

  void join_actors(bool background);
  void sample();
  void drain();
  void check_at_end();
  Signal& signal_named(const std::string& name);
  [[nodiscard]] Value observe(const Expectation& expectation) const;

  const Scenario& scenario_;
  Execution& run_;
  Object system_;
  std::shared_ptr<void> model_;
  std::map<std::string, Signal> signals_;
  SavedValues saved_;
  std::vector<std::string> failures_;
  std::string first_failure_;
  const Site* first_failure_site_ = nullptr;
  std::deque<ActorState> instances_;
};

/// Carries out an actor's steps, then its `finally`.
void run_actor(ScenarioRun& scenario, ActorState& instance);

}  // namespace heddle::detail
