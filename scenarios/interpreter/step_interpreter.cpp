// What each kind of step does.
#include <fmt/format.h>

#include <heddle/choose.hpp>
#include <heddle/partition.hpp>

#include "interpreter/explorer.hpp"
#include "interpreter/match.hpp"
#include "interpreter/outages.hpp"
#include "interpreter/scenario_run.hpp"
#include "kernel/cancellation.hpp"
#include "kernel/failure.hpp"
#include "kernel/waiting.hpp"
#include "render/words.hpp"

namespace heddle::detail {
namespace {

/// What a step threw. Actors pass these back instead of throwing them on, since errors are part
/// of many scenarios and a throw costs as much as hundreds of steps.
struct Error {
  std::string message;
  const Site* site;
};

/// How a list of steps ended: well, if it is empty.
struct Interruption {
  std::vector<Error> errors{};  ///< More than one if cleanup failed too.
  bool cancelled = false;
  explicit operator bool() const { return cancelled || !errors.empty(); }
};

class StepInterpreter {
 public:
  StepInterpreter(ScenarioRun& scenario, ActorState& instance)
      : scenario_(scenario),
        instance_(instance),
        scope_(instance.scope),
        run_(Execution::current("scenario")) {}

  Interruption run(std::span<const Step> steps) {
    for (const Step& step : steps) {
      scenario_.coverage().reach(point_ = step.point);
      run_.task().site = &step.site;
      Interruption interruption;
      try {
        interruption = std::visit(*this, step.action);
      } catch (const Cancelled&) {
        interruption.cancelled = true;
      } catch (const BadValue& error) {
        // A fault of the scenario, which no `may_throw` or group should absorb.
        fail(run_, "exception", error.what());
      }
      run_.task().in_interpreter = true;
      if (interruption) return interruption;
    }
    return {};
  }

  Interruption operator()(const Invoke& invoke) {
    std::vector<Value> arguments;
    arguments.reserve(invoke.arguments.size());
    for (const Expression& argument : invoke.arguments) arguments.push_back(value(argument));
    const std::string& word = invoke.operation->name;
    const auto [result, error] = scenario_.call(*invoke.operation, arguments);
    if (invoke.check && (!error || invoke.must_throw)) scenario_.coverage().reach(*invoke.check);
    if (error) return thrown(invoke, *error);
    if (invoke.must_throw && invoke.throws) {
      scenario_.checks().fail_expectation(
          fmt::format("{}: expected an error with \"{}\", but there was none", word,
                      value(*invoke.throws).text()));
    }
    if (invoke.returns && !matches(result, *invoke.returns, scope_)) {
      scenario_.checks().fail_expectation(
          describe_mismatch("the result of " + word, result, *invoke.returns, scope_));
    }
    if (!invoke.save.empty()) (*scope_.shared)[invoke.save] = scope_.own[invoke.save] = result;
    return {};
  }

  Interruption operator()(const Sleep& sleep) {
    const Nanos span = span_of(sleep.span);
    pause_until(run_.now() + span);
    if (run_.recording()) run_.journal->rename_step("slept " + Value(Clock::duration(span)).text());
    return {};
  }

  Interruption operator()(const At& at) {
    scope_.use_next_occurrence = true;
    const Value time = value(at.time);
    scope_.use_next_occurrence = false;
    pause_until(time.integer());
    if (run_.recording()) run_.journal->rename_step("at " + time.text());
    return {};
  }

  Interruption operator()(const Signal& signal) {
    scenario_.signal(value(signal.gate).text());
    return {};
  }

  Interruption operator()(const Wait& wait) {
    scenario_.wait(value(wait.gate).text());
    return {};
  }

  Interruption operator()(const Settle& /*settle*/) {
    settle();
    return {};
  }

  Interruption operator()(const Expect& expect) {
    scenario_.checks().expect(expect.expectations, scope_);
    return {};
  }

  Interruption operator()(const Repeat& repeat) {
    const Site* site = run_.task().site;
    const std::int64_t times = repeat.times ? value(*repeat.times).integer() : INT64_MAX;
    const std::int64_t outer = scope_.i;
    Nanos due = run_.now();
    Interruption interruption;
    for (std::int64_t round = 0; round < times && !interruption; ++round) {
      const std::uint64_t steps_before = run_.steps();
      run_.task().site = site;
      scope_.i = outer;
      if (repeat.every && round != 0) {
        due = std::max(saturating_add(due, value(*repeat.every).integer()), run_.now());
        pause_until(due);
      } else if (!repeat.times) {
        cancellation_point();
      }
      scope_.i = round + 1;
      interruption = run(repeat.steps);
      // A round without a step would let nobody else run, and escape the step limit.
      if (!interruption && run_.steps() == steps_before && round + 1 < times) yield();
    }
    scope_.i = outer;
    if (repeat.until_throws && !interruption.errors.empty()) {
      const std::string awaited = value(*repeat.until_throws).text();
      std::erase_if(interruption.errors, [&](const Error& error) {
        return error.message.find(awaited) != std::string::npos;
      });
    }
    return interruption;
  }

  Interruption operator()(const Try& attempt) {
    const std::int64_t round = scope_.i;
    Interruption interruption = run(attempt.steps);
    scope_.i = round;
    return clean_up(attempt, std::move(interruption));
  }

  Interruption clean_up(const Try& attempt, Interruption interruption) {
    const Shield shield;
    std::ranges::move(run(attempt.finally).errors, std::back_inserter(interruption.errors));
    return interruption;
  }

  Interruption operator()(const OneOf& choice) {
    return take(choice.branches[choose_up_to(choice.branches.size() - 1)]);
  }

  Interruption operator()(const If& fork) {
    const bool holds = scenario_.checks().hold(fork.condition, scope_);
    note("if: {}", holds ? "then" : "else");
    return take(holds ? fork.then : fork.otherwise);
  }

  Interruption operator()(const Eventually& check) {
    scenario_.checks().eventually(check, scope_, span_of(check.within));
    return {};
  }

  Interruption operator()(const Throughout& check) {
    scenario_.checks().throughout(check, scope_, span_of(check.span));
    return {};
  }

  Interruption operator()(const Let& let) {
    for (const Binding& binding : let.bindings) {
      const Value given = value(binding.value);
      if (run_.recording()) note("let {} = {}", binding.name, given.text());
      (*scope_.shared)[binding.name] = scope_.own[binding.name] = given;
    }
    return {};
  }

  Interruption operator()(const Do& call) {
    SavedValues given;
    for (const Binding& binding : call.with) given[binding.name] = value(binding.value);
    SavedValues hidden;
    for (const Binding& binding : call.with) hidden.insert(scope_.own.extract(binding.name));
    scope_.own.merge(given);
    Interruption interruption = run(*call.steps);
    for (const Binding& binding : call.with) scope_.own.erase(binding.name);
    scope_.own.merge(hidden);
    return interruption;
  }

  Interruption operator()(const Explore& explore) {
    const auto explorer = std::make_shared<Explorer>(scenario_, instance_, explore, point_,
                                                     value(explore.times).integer());
    scenario_.attempts().take_all(
        instance_, [explorer] { return explorer->take_next_step(); }, Attempts::Pauses::may_be_cut);
    return {};
  }

  Interruption operator()(const Attempt& attempt) {
    const auto left = std::make_shared<std::span<const Step>>(attempt.steps);
    const auto take_next = [left, caller = *this]() mutable {
      if (left->empty()) return false;
      if (caller.run(std::exchange(*left, left->subspan(1)).first(1)).cancelled) throw Cancelled{};
      return true;
    };
    scenario_.attempts().take_all(instance_, take_next, Attempts::Pauses::kept);
    return {};
  }

  Interruption operator()(const Fail& fail) {
    const std::string text = value(fail.text).text();
    run_.step(scenario_.system(), Op::call);
    if (run_.recording()) run_.journal->rename_step("fail: " + text);
    return {{{text, run_.task().site}}};
  }

  Interruption operator()(const Cancel& cancel) {
    scenario_.cancel(value(cancel.actor).text());
    return {};
  }

  Interruption operator()(const Partition& cut) {
    const Value sides = value(cut.sides);
    cut.to ? cut_one_way(sides, value(*cut.to)) : cut_apart(sides);
    return {};
  }

  Interruption operator()(const Heal& /*heal*/) {
    heal();
    return {};
  }

  Interruption operator()(const NodeStep& step) {
    const std::string name = value(step.node).text();
    act_on_node(step.kind, name, step.kind == NodeStep::Kind::pause ? span_of(step.span) : 0);
    return {};
  }

 private:
  [[nodiscard]] Value value(const Expression& expression) const {
    return evaluate(expression, scope_);
  }

  Interruption take(const Branch& branch) {
    scenario_.coverage().reach(branch.point);
    return run(branch.steps);
  }

  [[nodiscard]] Nanos span_of(const Expression& expression) const {
    const Value span = value(expression);
    if (span.integer() < 0) throw BadValue(fmt::format("a wait cannot last {}", span.text()));
    require_on_the_clock(saturating_add(run_.now(), span.integer()));
    return span.integer();
  }

  static void require_on_the_clock(Nanos time) {
    if (time == never)
      throw BadValue("this wait would overflow the clock, which ends in the year 2262");
  }

  void pause_until(Nanos time) {
    require_on_the_clock(time);
    detail::sleep_until(run_, time);
  }

  Interruption thrown(const Invoke& invoke, const std::string& message) {
    const std::string& word = invoke.operation->name;
    const std::string allowed = invoke.throws ? value(*invoke.throws).text() : "";
    if (invoke.throws && message.find(allowed) != std::string::npos) return {};
    if (invoke.must_throw) {
      scenario_.checks().fail_expectation(fmt::format(
          "{}: expected an error with \"{}\", but it is \"{}\"", word, allowed, message));
    }
    return {{{message, run_.task().site}}};
  }

  ScenarioRun& scenario_;
  ActorState& instance_;
  Scope& scope_;
  Execution& run_;
  std::size_t point_ = 0;  ///< Of the step that began last.
};

}  // namespace

void run_actor(ScenarioRun& scenario, ActorState& instance) {
  Execution& run = Execution::current("scenario");
  StepInterpreter interpreter(scenario, instance);
  const Try& body = instance.actor->body;
  const Interruption interruption =
      take_cancellation(run) ? interpreter.clean_up(body, {.cancelled = true}) : interpreter(body);
  instance.state =
      interruption.cancelled ? ActorState::Status::cancelled : ActorState::Status::done;
  for (const Error& error : interruption.errors) {
    instance.state = ActorState::Status::failed;
    run.task().site = error.site;
    scenario.on_actor_error(instance, error.message);
  }
}

}  // namespace heddle::detail
