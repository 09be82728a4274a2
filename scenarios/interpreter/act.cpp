// What each kind of step does.
#include <fmt/format.h>

#include <heddle/choose.hpp>

#include "interpreter/match.hpp"
#include "interpreter/stage.hpp"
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
struct Trouble {
  std::vector<Error> errors{};  ///< More than one if cleanup failed too.
  bool cancelled = false;
  explicit operator bool() const { return cancelled || !errors.empty(); }
};

class Performer {
 public:
  Performer(Stage& stage, Role& role)
      : stage_(stage), scope_(role.scope), kernel_(Kernel::current("scenario")) {}

  Trouble run(const Steps& steps) {
    for (const Step& step : steps) {
      kernel_.task().site = &step.site;
      Trouble trouble;
      try {
        trouble = std::visit(*this, step.action);
      } catch (const Cancelled&) {
        trouble.cancelled = true;
      } catch (const BadValue& error) {
        // A fault of the scenario, which no `may_throw` or group should absorb.
        kernel_.fail("exception", error.what());
      }
      kernel_.task().scripted = true;
      if (trouble) return trouble;
    }
    return {};
  }

  Trouble operator()(const Invoke& invoke) {
    std::vector<Value> arguments;
    arguments.reserve(invoke.arguments.size());
    for (const Expression& argument : invoke.arguments) arguments.push_back(value(argument));
    const std::string& word = invoke.operation->name;
    kernel_.step(stage_.system(), Op::call);
    if (kernel_.recording()) kernel_.rename_step(call_text(*invoke.operation, arguments));

    Value result;
    kernel_.task().scripted = false;
    try {
      result = invoke.operation->call(stage_.model(), arguments);
    } catch (const Cancelled&) {
      throw;
    } catch (const RunEnded&) {
      throw;
    } catch (...) {
      // A failed assertion is a verdict, not an error that a scenario may expect.
      kernel_.interpret_exception(kernel_);
      return thrown(invoke, describe_current_exception());
    }
    if (invoke.operation->result && kernel_.recording()) note("{} -> {}", word, result.text());
    if (invoke.must_throw && invoke.throws) {
      stage_.disappoint(fmt::format("{}: expected an error with \"{}\", but there was none", word,
                                    value(*invoke.throws).text()));
    }
    if (invoke.returns && !matches(result, *invoke.returns, scope_)) {
      stage_.disappoint(
          describe_mismatch("the result of " + word, result, *invoke.returns, scope_));
    }
    if (!invoke.save.empty()) (*scope_.shared)[invoke.save] = scope_.own[invoke.save] = result;
    return {};
  }

  Trouble operator()(const Sleep& sleep) {
    const Value span = value(sleep.span);
    pause_until(saturating_add(kernel_.now(), span.integer()));
    if (kernel_.recording()) kernel_.rename_step("slept " + span.text());
    return {};
  }

  Trouble operator()(const At& at) {
    scope_.looks_ahead = true;
    const Value time = value(at.time);
    scope_.looks_ahead = false;
    pause_until(time.integer());
    if (kernel_.recording()) kernel_.rename_step("at " + time.text());
    return {};
  }

  Trouble operator()(const Signal& signal) {
    stage_.signal(value(signal.gate).text());
    return {};
  }

  Trouble operator()(const Wait& wait) {
    stage_.wait(value(wait.gate).text());
    return {};
  }

  Trouble operator()(const Settle& /*settle*/) {
    settle();
    return {};
  }

  Trouble operator()(const Expect& expect) {
    stage_.expect(expect.expectations, scope_);
    return {};
  }

  Trouble operator()(const Repeat& repeat) {
    const Site* site = kernel_.task().site;
    const std::int64_t times = repeat.times ? value(*repeat.times).integer() : INT64_MAX;
    const std::int64_t outer = scope_.i;
    Nanos due = kernel_.now();
    Trouble trouble;
    for (std::int64_t round = 0; round < times && !trouble; ++round) {
      const std::uint64_t steps_before = kernel_.steps();
      kernel_.task().site = site;
      scope_.i = outer;
      if (repeat.every && round != 0) {
        due = std::max(saturating_add(due, value(*repeat.every).integer()), kernel_.now());
        pause_until(due);
      } else if (!repeat.times) {
        cancellation_point();
      }
      scope_.i = round + 1;
      trouble = run(repeat.steps);
      // A round without a step would let nobody else run, and escape the step limit.
      if (!trouble && kernel_.steps() == steps_before && round + 1 < times) yield();
    }
    scope_.i = outer;
    if (repeat.until_throws && !trouble.errors.empty()) {
      const std::string awaited = value(*repeat.until_throws).text();
      std::erase_if(trouble.errors, [&](const Error& error) {
        return error.message.find(awaited) != std::string::npos;
      });
    }
    return trouble;
  }

  Trouble operator()(const Try& attempt) {
    const std::int64_t round = scope_.i;
    Trouble trouble = run(attempt.steps);
    scope_.i = round;
    return clean_up(attempt, std::move(trouble));
  }

  Trouble clean_up(const Try& attempt, Trouble trouble) {
    const Shield shield;
    std::ranges::move(run(attempt.finally).errors, std::back_inserter(trouble.errors));
    return trouble;
  }

  Trouble operator()(const OneOf& choice) {
    return run(choice.branches[choose_up_to(choice.branches.size() - 1)]);
  }

  Trouble operator()(const Fail& fail) {
    const std::string text = value(fail.text).text();
    kernel_.step(stage_.system(), Op::call);
    if (kernel_.recording()) kernel_.rename_step("fail: " + text);
    return {{{text, kernel_.task().site}}};
  }

  Trouble operator()(const Cancel& cancel) {
    stage_.cancel(value(cancel.actor).text());
    return {};
  }

 private:
  [[nodiscard]] Value value(const Expression& expression) const {
    return evaluate(expression, scope_);
  }

  void pause_until(Nanos time) {
    if (time == never)
      throw BadValue("this wait would overflow the clock, which ends in the year 2262");
    kernel_.sleep_until(time);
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

  Trouble thrown(const Invoke& invoke, const std::string& message) {
    const std::string& word = invoke.operation->name;
    note("{} threw: {}", word, message);
    const std::string allowed = invoke.throws ? value(*invoke.throws).text() : "";
    if (invoke.throws && message.find(allowed) != std::string::npos) return {};
    if (invoke.must_throw) {
      stage_.disappoint(fmt::format("{}: expected an error with \"{}\", but it is \"{}\"", word,
                                    allowed, message));
    }
    return {{{message, kernel_.task().site}}};
  }

  Stage& stage_;
  Scope& scope_;
  Kernel& kernel_;
};

}  // namespace

void act(Stage& stage, Role& role) {
  Kernel& kernel = Kernel::current("scenario");
  Performer performer(stage, role);
  const Try& body = role.actor->body;
  const Trouble trouble =
      kernel.take_cancellation() ? performer.clean_up(body, {.cancelled = true}) : performer(body);
  role.state = trouble.cancelled ? Role::State::cancelled : Role::State::done;
  for (const Error& error : trouble.errors) {
    role.state = Role::State::failed;
    kernel.task().site = error.site;
    stage.fail(role, error.message);
  }
}

}  // namespace heddle::detail
