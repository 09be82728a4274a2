#include "interpreter/scenario_run.hpp"

#include <fmt/format.h>

#include <heddle/require.hpp>
#include <list>

#include "faults/injector.hpp"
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
      return instance.worker().blocked() ? "blocked" : "running";
  }
}

std::shared_ptr<void> make_model(Execution& run, const Scenario& scenario) {
  // A system need not survive the cancellation of tasks that it has started for itself.
  faults_of(run).protect_new_tasks();
  return scenario.system->make_model(scenario.settings.get());
}

std::string call_text(const OperationSpec& operation, const std::vector<Value>& arguments) {
  std::string text = operation.name;
  for (std::size_t index = 0; index < arguments.size(); ++index) {
    const ParameterSpec& parameter = operation.arguments[index];
    if (arguments[index].kind() == Value::Kind::null && parameter.type.optional) continue;
    const bool bare = index == 0 && !parameter.type.optional;
    text += (bare ? " " : ' ' + parameter.name + '=') + arguments[index].text();
  }
  return text;
}

}  // namespace

ScenarioRun::ScenarioRun(const Scenario& scenario)
    : scenario_(scenario),
      run_(Execution::current("scenario")),
      system_("system", scenario.system->name.c_str()),
      model_(make_model(run_, scenario)),
      coverage_(run_, scenario, model()),
      checks_(run_, coverage_,
              [this](const Expectation& expectation) { return observe(expectation); }),
      common_scope_{.shared = &saved_, .start = scenario.rules.start} {
  run_.idle.handler = this;
}

Attempts& ScenarioRun::attempts() { return attempts_ ? *attempts_ : attempts_.emplace(run_); }

ValueDrawer& ScenarioRun::drawer() { return drawer_ ? *drawer_ : drawer_.emplace(run_, scenario_); }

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
  watches.splice(watches.end(), checks_.always(scenario_.invariants, common_scope_));
  if (!scenario_.setup.body.steps.empty()) {
    faults_of(run_).suspend();
    run_alone(scenario_.setup, setup_);
    faults_of(run_).resume();
  }
  if (!fatal_error_) run_actors();
  let_delays_pass();
  if (!scenario_.teardown.body.steps.empty()) {
    run_alone(scenario_.teardown, teardown_);
    if (fatal_error_) fail_with(*fatal_error_);
    settle();
  }
  drain();
  run_.task().in_interpreter = false;
  coverage_.measure_all();
  check_at_end();
  if (!attempts_ || !attempts_->has_abandoned_call()) return;
  end_without_failure(run_, Ending::passed);
  throw RunEnded{};
}

void ScenarioRun::start(ActorState& instance, const Actor& actor, const std::string& name) {
  instance.actor = &actor;
  instance.scope = {.actor = &name, .shared = &saved_, .start = scenario_.rules.start};
  instance.task = spawn(name, [this, &instance] { run_actor(*this, instance); });
  state_of(instance.task)->in_interpreter = true;
}

void ScenarioRun::run_alone(const Actor& actor, ActorState& instance) {
  start(instance, actor, actor.name);
  instance.task.join();
}

void ScenarioRun::run_actors() {
  for (const Actor& actor : scenario_.actors) {
    for (const std::string& name : actor.instances) {
      if (fatal_error_) break;
      ActorState& instance = instances_.emplace_back();
      start(instance, actor, name);
      faults_of(run_).set_cancellable(*state_of(instance.task), true);
    }
  }
  join_actors(false);
  if (!run_.rules.faults.empty() || run_.rules.max_stall != 0) stop_faults();
  for (ActorState& instance : instances_) {
    if (instance.actor->background) instance.task.cancel();
  }
  join_actors(true);
}

void ScenarioRun::on_all_blocked() {
  if (checks_.end_one_wait()) return;
  const auto will_wake = [](const ActorState& instance) {
    return instance.state == ActorState::Status::active && !instance.actor->background &&
           instance.worker().has_timer;
  };
  if (attempts_ && attempts_->give_up_one(std::ranges::any_of(instances_, will_wake))) return;
  if (!fatal_error_ || !run_.timeline.empty()) return;
  // The deadlock that is about to be found only follows from the error.
  record_failure(run_, {"exception", fatal_error_->message, {}});
  run_.outcome.site = fatal_error_->site;
}

CallResult ScenarioRun::call(const OperationSpec& operation, const std::vector<Value>& arguments) {
  run_.step(system_, Op::call);
  if (run_.recording()) run_.journal->rename_step(call_text(operation, arguments));
  coverage_.called(operation);
  run_.task().in_interpreter = false;
  try {
    Value result = operation.call(model(), arguments);
    if (operation.result && run_.recording()) note("{} -> {}", operation.name, result.text());
    return {std::move(result)};
  } catch (const Cancelled&) {
    throw;
  } catch (const RunEnded&) {
    throw;
  } catch (...) {
    // A failed assertion is a verdict, not an error that a scenario may expect.
    translate_exception(run_);
    std::string message = describe_current_exception();
    note("{} threw: {}", operation.name, message);
    coverage_.threw(operation, message);
    return {.error = std::move(message)};
  }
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

void ScenarioRun::let_delays_pass() {
  if (faults_of(run_).delays_end() > run_.now()) sleep_until(run_, faults_of(run_).delays_end());
  settle();
}

void ScenarioRun::drain() {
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
    fail_with({first_failure_.message + " (to allow this, name \"failures\" in an expect)",
               first_failure_.site});
  }
  checks_.expect(scenario_.final_expectations, common_scope_);
  run_.task().site = nullptr;
}

void ScenarioRun::fail_with(const Failure& failure) {
  run_.task().site = failure.site;
  fail(run_, "exception", failure.message);
}

void ScenarioRun::on_actor_error(ActorState& instance, const std::string& message) {
  const Failure failure{fmt::format("{} threw: {}", *instance.scope.actor, message),
                        run_.task().site};
  const bool is_fatal = instance.actor->group.empty();
  if (is_fatal && !fatal_error_) {
    fatal_error_ = failure;
    checks_.blame(failure.message, failure.site);
  }
  if (is_fatal && (scenario_.teardown.body.steps.empty() || &instance == &teardown_))
    fail_with(*fatal_error_);
  run_.touch(system_, true);
  if (failures_.empty()) first_failure_ = failure;
  failures_.push_back(message);
  for (const ActorState& other : instances_) {
    if (&other != &instance && (is_fatal || other.actor->group == instance.actor->group))
      request_cancellation(run_, *state_of(other.task));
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

}  // namespace heddle::detail
