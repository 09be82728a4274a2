#pragma once

#include <deque>
#include <heddle/task.hpp>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "interpreter/evaluate.hpp"
#include "kernel/kernel.hpp"
#include "language/scenario.hpp"

namespace heddle::detail {

/// One actor in one run.
struct Role {
  enum class State : std::uint8_t { active, done, cancelled, failed };
  const Actor* actor = nullptr;
  Scope scope;
  State state = State::active;
  Task task{};
};

/// All that the actors of one run share: the model, the gates and each other.
class Stage {
 public:
  explicit Stage(const Scenario& scenario);

  /// The body of a run.
  void play();

  [[nodiscard]] void* model() const { return model_.get(); }
  /// Every operation begins with a step on this.
  Object& system() { return system_; }

  void signal(const std::string& gate);
  void wait(const std::string& gate);
  void cancel(const std::string& actor);
  void expect(const std::vector<Expectation>& expectations, const Scope& scope);
  /// An error has ended an actor.
  void fail(Role& role, const std::string& message);
  /// Fails the run as `expect`, unless a property fails first.
  [[noreturn]] void disappoint(std::string message);

 private:
  struct Signal {
    explicit Signal(std::string its_name) : name(std::move(its_name)) {}
    std::string name;
    Gate gate{};
    Object object{"gate", name.c_str()};
  };

  void await_roles(bool background);
  void sample();
  void drain();
  void conclude();
  Signal& signal_named(const std::string& name);
  [[nodiscard]] Value observe(const Expectation& expectation) const;

  const Scenario& scenario_;
  Kernel& kernel_;
  Object system_;
  std::shared_ptr<void> model_;
  std::map<std::string, Signal> signals_;
  Saved saved_;
  std::vector<std::string> failures_;
  std::string first_failure_;
  const Site* first_failure_site_ = nullptr;
  std::deque<Role> roles_;
};

/// Carries out an actor's steps, then its `finally`.
void act(Stage& stage, Role& role);

}  // namespace heddle::detail
