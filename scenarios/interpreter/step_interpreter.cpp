// What each kind of step does.
#include <fmt/format.h>

#include <heddle/choose.hpp>

#include "interpreter/match.hpp"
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
      : scenario_(scenario), scope_(instance.scope), run_(Execution::current("scenario")) {}

  Interruption run(const Steps& steps) {
    for (const Step& step : steps) {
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
    run_.step(scenario_.system(), Op::call);
    if (run_.recording()) run_.journal->rename_step(call_text(*invoke.operation, arguments));

    Value result;
    run_.task().in_interpreter = false;
    try {
      result = invoke.operation->call(scenario_.model(), arguments);
    } catch (const Cancelled&) {
      throw;
    } catch (const RunEnded&) {
      throw;
    } catch (...) {
      // A failed assertion is a verdict, not an error that a scenario may expect.
      translate_exception(run_);
      return thrown(invoke, describe_current_exception());
    }
    if (invoke.operation->result && run_.recording()) note("{} -> {}", word, result.text());
    if (invoke.must_throw && invoke.throws) {
      scenario_.fail_expectation(
          fmt::format("{}: expected an error with \"{}\", but there was none", word,
                      value(*invoke.throws).text()));
    }
    if (invoke.returns && !matches(result, *invoke.returns, scope_)) {
      scenario_.fail_expectation(
          describe_mismatch("the result of " + word, result, *invoke.returns, scope_));
    }
    if (!invoke.save.empty()) (*scope_.shared)[invoke.save] = scope_.own[invoke.save] = result;
    return {};
  }

  Interruption operator()(const Sleep& sleep) {
    const Value span = value(sleep.span);
    pause_until(saturating_add(run_.now(), span.integer()));
    if (run_.recording()) run_.journal->rename_step("slept " + span.text());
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
    scenario_.expect(expect.expectations, scope_);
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
    return run(choice.branches[choose_up_to(choice.branches.size() - 1)]);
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

 private:
  [[nodiscard]] Value value(const Expression& expression) const {
    return evaluate(expression, scope_);
  }

  void pause_until(Nanos time) {
    if (time == never)
      throw BadValue("this wait would overflow the clock, which ends in the year 2262");
    detail::sleep_until(run_, time);
  }

  static std::string call_text(const OperationSpec& operation,
                               const std::vector<Value>& arguments) {
    std::string text = operation.name;
    for (std::size_t index = 0; index < arguments.size(); ++index) {
      const ParameterSpec& parameter = operation.arguments[index];
      if (arguments[index].kind() == Value::Kind::null && parameter.type.optional) continue;
      const bool bare = index == 0 && !parameter.type.optional;
      text += (bare ? " " : ' ' + parameter.name + '=') + arguments[index].text();
    }
    return text;
  }

  Interruption thrown(const Invoke& invoke, const std::string& message) {
    const std::string& word = invoke.operation->name;
    note("{} threw: {}", word, message);
    const std::string allowed = invoke.throws ? value(*invoke.throws).text() : "";
    if (invoke.throws && message.find(allowed) != std::string::npos) return {};
    if (invoke.must_throw) {
      scenario_.fail_expectation(fmt::format("{}: expected an error with \"{}\", but it is \"{}\"",
                                             word, allowed, message));
    }
    return {{{message, run_.task().site}}};
  }

  ScenarioRun& scenario_;
  Scope& scope_;
  Execution& run_;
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
