#include "interpreter/scenario_run.hpp"

#include <fmt/format.h>

#include <heddle/require.hpp>
#include <list>

#include "faults/injector.hpp"
#include "interpreter/match.hpp"
#include "kernel/cancellation.hpp"
#include "kernel/failure.hpp"
#include "kernel/waiting.hpp"

namespace heddle::detail {
namespace {

using Timing = PropertySpec::Timing;

const char* state_name(const ActorState& instance) {
  switch (instance.state) {
    case ActorState::Status::done:
      return "done";
    case ActorState::Status::cancelled:
      return "cancelled";
    case ActorState::Status::failed:
      return "failed";
    default:
      return state_of(instance.task)->blocked() ? "blocked" : "running";
  }
}

}  // namespace

ScenarioRun::ScenarioRun(const Scenario& scenario)
    : scenario_(scenario),
      run_(Execution::current("scenario")),
      system_("system", scenario.system->name.c_str()) {
  // A system need not survive the cancellation of tasks that it has started for itself.
  faults_of(run_).protect_new_tasks();
  model_ = scenario.system->make_model(scenario.settings.get());
}

void ScenarioRun::run_all() {
  run_.register_object(system_);
  run_.unguarded_data = &system_;
  run_.task().in_interpreter = true;
  std::list<Watch> watches;
  if (run_.journal != nullptr && run_.journal->takes_backtraces())
    watches.emplace_back(When::every_step, [this] { sample(); });
  for (const PropertySpec& property : scenario_.system->properties) {
    if ((property.timing != Timing::idle && property.timing != Timing::every_step) ||
        std::ranges::count(scenario_.rules.muted, property.name) != 0) {
      continue;
    }
    watches.emplace_back(property.timing == Timing::idle ? When::idle : When::every_step,
                         [&] { property.check(model()); });
  }
  for (const Actor& actor : scenario_.actors) {
    for (const std::string& name : actor.instances) {
      ActorState& instance = instances_.emplace_back();
      instance.actor = &actor;
      instance.scope = {.actor = &name, .shared = &saved_, .start = scenario_.rules.start};
      instance.task = spawn(name, [this, &instance] { run_actor(*this, instance); });
      state_of(instance.task)->in_interpreter = true;
      faults_of(run_).set_cancellable(*state_of(instance.task), true);
    }
  }
  join_actors(false);
  if (!run_.rules.faults.empty() || run_.rules.max_stall != 0) stop_faults();
  for (ActorState& instance : instances_) {
    if (instance.actor->background) instance.task.cancel();
  }
  join_actors(true);
  drain();
  run_.task().in_interpreter = false;
  check_at_end();
}

void ScenarioRun::sample() {
  run_.watches.set_plotting(true);
  for (const ObservableSpec& observable : scenario_.system->observables) {
    if (observable.type.kind != Value::Kind::integer && observable.type.kind != Value::Kind::real)
      continue;
    const double limit = observable.limit ? observable.limit(scenario_.settings.get()) : 0;
    try {
      plot(observable.name, observable.read(model()).real(),
           limit != 0 ? std::optional(limit) : std::nullopt);
    } catch (...) {
      // It has no value just now, and nobody has asked for one.
    }
  }
  run_.watches.set_plotting(false);
}

void ScenarioRun::join_actors(bool background) {
  for (ActorState& instance : instances_) {
    if (instance.actor->background == background) instance.task.join();
  }
}

void ScenarioRun::drain() {
  if (faults_of(run_).delays_end() > run_.now()) sleep_until(run_, faults_of(run_).delays_end());
  settle();
  if (!scenario_.system->drain) return;
  run_.task().in_interpreter = false;
  scenario_.system->drain(model());
  settle();
}

void ScenarioRun::check_at_end() {
  for (const PropertySpec& property : scenario_.system->properties) {
    if (property.timing == Timing::at_end &&
        std::ranges::count(scenario_.rules.muted, property.name) == 0) {
      property.check(model());
    }
  }
  if (!failures_.empty() && !scenario_.expects_failures) {
    run_.task().site = first_failure_site_;
    fail(run_, "exception", first_failure_ + " (to allow this, name \"failures\" in an expect)");
  }
  expect(scenario_.final_expectations, {.shared = &saved_, .start = scenario_.rules.start});
  run_.task().site = nullptr;
}

void ScenarioRun::on_actor_error(ActorState& instance, const std::string& message) {
  const std::string failure = fmt::format("{} threw: {}", *instance.scope.actor, message);
  if (instance.actor->group.empty()) fail(run_, "exception", failure);
  run_.touch(system_, true);
  if (failures_.empty()) {
    first_failure_ = failure;
    first_failure_site_ = run_.task().site;
  }
  failures_.push_back(message);
  for (const ActorState& other : instances_) {
    if (&other != &instance && other.actor->group == instance.actor->group) {
      request_cancellation(run_, *state_of(other.task));
    }
  }
}

ScenarioRun::Signal& ScenarioRun::signal_named(const std::string& name) {
  return signals_.try_emplace(name, name).first->second;
}

void ScenarioRun::signal(const std::string& gate) {
  Signal& signal = signal_named(gate);
  run_.step(signal.object, Op::set);
  if (run_.recording()) run_.journal->rename_step("signal " + gate);
  run_.scheduler.set_gate(signal.gate, true);
}

void ScenarioRun::wait(const std::string& gate) {
  Signal& signal = signal_named(gate);
  unless_cancelled(run_.step(signal.object, Op::await, signal.gate, never));
  if (run_.recording()) run_.journal->rename_step("wait " + gate);
  run_.scheduler.set_gate(signal.gate, true);
}

void ScenarioRun::cancel(const std::string& actor) {
  bool found = false;
  for (ActorState& instance : instances_) {
    if (*instance.scope.actor != actor && instance.actor->name != actor) continue;
    found = true;
    instance.task.cancel();
  }
  const bool declared = std::ranges::count(scenario_.actors, actor, &Actor::name) != 0;
  if (!found && !declared) throw BadValue(fmt::format("there is no actor \"{}\" to cancel", actor));
}

Value ScenarioRun::observe(const Expectation& expectation) const {
  if (const auto* own = std::get_if<const ObservableSpec*>(&expectation.observable)) {
    return (*own)->read(model());
  }
  switch (std::get<CommonObservable>(expectation.observable)) {
    case CommonObservable::actors: {
      Value::Map states;
      for (const ActorState& instance : instances_)
        states.emplace_back(*instance.scope.actor, state_name(instance));
      return states;
    }
    case CommonObservable::signals: {
      Value::List open;
      for (const auto& [name, signal] : signals_) {
        if (signal.gate.open) open.emplace_back(name);
      }
      return open;
    }
    case CommonObservable::failures:
      return to_value(failures_);
    default:
      return Clock::duration(run_.now() - scenario_.rules.start);
  }
}

void ScenarioRun::expect(const std::vector<Expectation>& expectations, const Scope& scope) {
  std::vector<Value> found;
  run_.watches.read_consistently([&] {
    found.clear();
    for (const Expectation& expectation : expectations) found.push_back(observe(expectation));
  });
  for (std::size_t index = 0; index < found.size(); ++index) {
    const Expectation& expectation = expectations[index];
    run_.task().site = &expectation.site;
    if (!matches(found[index], expectation.pattern, scope)) {
      fail_expectation(
          describe_mismatch(expectation.site.word, found[index], expectation.pattern, scope));
    }
  }
}

void ScenarioRun::fail_expectation(std::string message) {
  run_.watches.require_all_hold();
  fail(run_, "expect", std::move(message));
}

}  // namespace heddle::detail
