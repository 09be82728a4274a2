#include "interpreter/stage.hpp"

#include <fmt/format.h>

#include <heddle/require.hpp>
#include <list>

#include "interpreter/match.hpp"

namespace heddle::detail {
namespace {

using Timing = PropertySpec::Timing;

const char* state_name(const Role& role) {
  switch (role.state) {
    case Role::State::done:
      return "done";
    case Role::State::cancelled:
      return "cancelled";
    case Role::State::failed:
      return "failed";
    default:
      return state_of(role.task)->blocked() ? "blocked" : "running";
  }
}

}  // namespace

Stage::Stage(const Scenario& scenario)
    : scenario_(scenario),
      kernel_(Kernel::current("scenario")),
      system_("system", scenario.system->name.c_str()) {
  // A system need not survive the cancellation of tasks that it has started for itself.
  kernel_.faults().spares_new_tasks = true;
  model_ = scenario.system->make_model(scenario.settings.get());
}

void Stage::play() {
  kernel_.set_ambient(system_);
  kernel_.task().scripted = true;
  std::list<Watch> watches;
  if (kernel_.journal() != nullptr && kernel_.journal()->traced())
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
      Role& role = roles_.emplace_back();
      role.actor = &actor;
      role.scope = {.actor = &name, .shared = &saved_, .start = scenario_.rules.start};
      role.task = spawn(name, [this, &role] { act(*this, role); });
      state_of(role.task)->scripted = true;
      state_of(role.task)->spared = false;
    }
  }
  await_roles(false);
  if (!kernel_.rules().faults.empty() || kernel_.rules().max_stall != 0) stop_faults();
  for (Role& role : roles_) {
    if (role.actor->background) role.task.cancel();
  }
  await_roles(true);
  drain();
  kernel_.task().scripted = false;
  conclude();
}

void Stage::sample() {
  kernel_.set_sampling(true);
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
  kernel_.set_sampling(false);
}

void Stage::await_roles(bool background) {
  for (Role& role : roles_) {
    if (role.actor->background == background) role.task.join();
  }
}

void Stage::drain() {
  if (kernel_.faults().over_at() > kernel_.now()) kernel_.sleep_until(kernel_.faults().over_at());
  settle();
  if (!scenario_.system->drain) return;
  kernel_.task().scripted = false;
  scenario_.system->drain(model());
  settle();
}

void Stage::conclude() {
  for (const PropertySpec& property : scenario_.system->properties) {
    if (property.timing == Timing::at_end &&
        std::ranges::count(scenario_.rules.muted, property.name) == 0) {
      property.check(model());
    }
  }
  if (!failures_.empty() && !scenario_.expects_failures) {
    kernel_.task().site = first_failure_site_;
    kernel_.fail("exception", first_failure_ + " (to allow this, name \"failures\" in an expect)");
  }
  expect(scenario_.final_expectations, {.shared = &saved_, .start = scenario_.rules.start});
  kernel_.task().site = nullptr;
}

void Stage::fail(Role& role, const std::string& message) {
  const std::string failure = fmt::format("{} threw: {}", *role.scope.actor, message);
  if (role.actor->group.empty()) kernel_.fail("exception", failure);
  kernel_.touch(system_, true);
  if (failures_.empty()) {
    first_failure_ = failure;
    first_failure_site_ = kernel_.task().site;
  }
  failures_.push_back(message);
  for (const Role& other : roles_) {
    if (&other != &role && other.actor->group == role.actor->group) {
      kernel_.request_cancellation(*state_of(other.task));
    }
  }
}

Stage::Signal& Stage::signal_named(const std::string& name) {
  return signals_.try_emplace(name, name).first->second;
}

void Stage::signal(const std::string& gate) {
  Signal& signal = signal_named(gate);
  kernel_.step(signal.object, Op::set);
  if (kernel_.recording()) kernel_.rename_step("signal " + gate);
  kernel_.set_gate(signal.gate, true);
}

void Stage::wait(const std::string& gate) {
  Signal& signal = signal_named(gate);
  kernel_.pass(signal.object, Op::await, signal.gate, never);
  if (kernel_.recording()) kernel_.rename_step("wait " + gate);
  kernel_.set_gate(signal.gate, true);
}

void Stage::cancel(const std::string& actor) {
  bool found = false;
  for (Role& role : roles_) {
    if (*role.scope.actor != actor && role.actor->name != actor) continue;
    found = true;
    role.task.cancel();
  }
  const bool declared = std::ranges::count(scenario_.actors, actor, &Actor::name) != 0;
  if (!found && !declared) throw BadValue(fmt::format("there is no actor \"{}\" to cancel", actor));
}

Value Stage::observe(const Expectation& expectation) const {
  if (const auto* own = std::get_if<const ObservableSpec*>(&expectation.observable)) {
    return (*own)->read(model());
  }
  switch (std::get<Common>(expectation.observable)) {
    case Common::actors: {
      Value::Map states;
      for (const Role& role : roles_) states.emplace_back(*role.scope.actor, state_name(role));
      return states;
    }
    case Common::signals: {
      Value::List open;
      for (const auto& [name, signal] : signals_) {
        if (signal.gate.open) open.emplace_back(name);
      }
      return open;
    }
    case Common::failures:
      return to_value(failures_);
    default:
      return Clock::duration(kernel_.now() - scenario_.rules.start);
  }
}

void Stage::expect(const std::vector<Expectation>& expectations, const Scope& scope) {
  std::vector<Value> found;
  kernel_.observe([&] {
    found.clear();
    for (const Expectation& expectation : expectations) found.push_back(observe(expectation));
  });
  for (std::size_t index = 0; index < found.size(); ++index) {
    const Expectation& expectation = expectations[index];
    kernel_.task().site = &expectation.site;
    if (!matches(found[index], expectation.pattern, scope)) {
      disappoint(
          describe_mismatch(expectation.site.word, found[index], expectation.pattern, scope));
    }
  }
}

void Stage::disappoint(std::string message) {
  kernel_.check_watches();
  kernel_.fail("expect", std::move(message));
}

}  // namespace heddle::detail
