#include "interpreter/checks.hpp"

#include <fmt/format.h>

#include "interpreter/match.hpp"
#include "kernel/failure.hpp"
#include "kernel/waiting.hpp"
#include "values/inspect.hpp"

namespace heddle::detail {
namespace {

/// The index of the first value that does not match, or their number if all do.
std::size_t first_mismatch(const std::vector<Value>& found, const Expectations& expectations,
                           const Scope& scope) {
  std::size_t index = 0;
  while (index < found.size() && matches(found[index], expectations[index].pattern, scope)) ++index;
  return index;
}

std::string mismatch_text(const Value& found, const Expectation& expectation, const Scope& scope) {
  return describe_mismatch(expectation.site.word, found, expectation.pattern, scope);
}

std::string span_text(Nanos span) { return Value(Clock::duration(span)).text(); }

/// Since when each observable has had the value that it has.
class Changes {
 public:
  void note(const std::vector<Value>& found, Nanos now) {
    times_.resize(found.size());
    for (std::size_t index = 0; index < last_.size(); ++index) {
      if (!is_same(last_[index], found[index])) times_[index] = now;
    }
    last_ = found;
  }
  [[nodiscard]] std::string text(std::size_t index, Nanos began) const {
    const std::optional<Nanos> time = times_[index];
    if (!time) return "it did not change during the wait";
    return fmt::format("it last changed at {}, {} into the wait",
                       Value(Clock::time_point(Clock::duration(*time))).text(),
                       span_text(*time - began));
  }

 private:
  std::vector<Value> last_;
  std::vector<std::optional<Nanos>> times_;
};

}  // namespace

Checks::Values Checks::read(const Expectations& expectations) {
  Values found;
  run_.watches.read_consistently([&] {
    found.clear();
    for (const Expectation& expectation : expectations) found.push_back(reader_(expectation));
  });
  return found;
}

std::list<Watch> Checks::watch(const Expectations& expectations,
                               const std::function<void(const Values&)>& look) {
  const auto check = [this, &expectations, look] {
    Values found;
    try {
      for (const Expectation& expectation : expectations) found.push_back(reader_(expectation));
    } catch (const std::exception&) {
      return;  // An observable such as the head of a queue has no value at times.
    }
    if (run_.watches.met_held_lock()) return;
    try {
      look(found);
    } catch (const BadValue& error) {
      fail_without_throwing(run_, "exception", error.what());
      run_.outcome.site = &expectations.front().site;
    }
  };
  std::list<Watch> watches;
  watches.emplace_back(When::every_step, check);
  // A timer of the system may change a value without any task taking a step.
  watches.emplace_back(When::idle, check);
  return watches;
}

void Checks::mark_reached(const Expectations& expectations) {
  for (const Expectation& expectation : expectations) coverage_.reach(expectation.point);
}

void Checks::fail_in_watch(const Expectation& expectation, const std::string& message) {
  fail_without_throwing(run_, error_.empty() ? "expect" : "exception",
                        error_.empty() ? message : error_);
  run_.outcome.site = error_.empty() ? &expectation.site : error_site_;
}

void Checks::fail_expectation(std::string message) {
  run_.watches.require_all_hold();
  if (error_.empty()) fail(run_, "expect", std::move(message));
  run_.task().site = error_site_;
  fail(run_, "exception", error_);
}

void Checks::expect(const Expectations& expectations, const Scope& scope) {
  const Values found = read(expectations);
  for (std::size_t index = 0; index < found.size(); ++index) {
    const Expectation& expectation = expectations[index];
    run_.task().site = &expectation.site;
    coverage_.reach(expectation.point);
    if (!matches(found[index], expectation.pattern, scope))
      fail_expectation(mismatch_text(found[index], expectation, scope));
  }
}

bool Checks::hold(const Expectations& expectations, const Scope& scope) {
  const Values found = read(expectations);
  run_.observers.notify(&StepObserver::on_catch_up);
  return first_mismatch(found, expectations, scope) == found.size();
}

void Checks::eventually(const Eventually& step, const Scope& scope, Nanos span) {
  const Expectations& expectations = step.expectations;
  const Nanos began = run_.now();
  Object object{"check", "eventually"};
  Gate over;
  Changes changes;
  bool matched = false;
  const auto look = [&](const Values& found) {
    if (matched) return;
    mark_reached(expectations);
    changes.note(found, run_.now());
    matched = first_mismatch(found, expectations, scope) == found.size();
    if (matched) run_.scheduler.set_gate(over, true);
  };
  const std::list<Watch> watches = watch(expectations, look);
  if (!unless_cancelled(run_.step(object, Op::await, over, began + span)) && !matched) {
    if (run_.recording()) run_.journal->rename_step("waited " + span_text(span));
    wait_out_the_instant(object, over);
  }
  if (run_.recording())
    run_.journal->rename_step(matched ? "eventually: it matches" : "eventually: the time is up");
  run_.observers.notify(&StepObserver::on_catch_up);
  if (matched) return;
  const Values found = read(expectations);
  look(found);
  if (matched) return;
  const std::size_t index = first_mismatch(found, expectations, scope);
  run_.task().site = &expectations[index].site;
  fail_expectation(fmt::format("{}, after waiting {}; {}",
                               mismatch_text(found[index], expectations[index], scope),
                               span_text(span), changes.text(index, began)));
}

void Checks::wait_out_the_instant(Object& object, Gate& over) {
  at_limit_.push_back(&over);
  const Wake wake = run_.step(object, Op::await, over);
  std::erase(at_limit_, &over);
  unless_cancelled(wake);
}

bool Checks::end_one_wait() {
  if (at_limit_.empty()) return false;
  run_.scheduler.set_gate(*at_limit_.front(), true);
  return true;
}

void Checks::throughout(const Throughout& step, const Scope& scope, Nanos span) {
  const Expectations& expectations = step.expectations;
  const Nanos began = run_.now();
  const std::list<Watch> watches = watch(expectations, [&](const Values& found) {
    if (run_.now() > began + span) return;
    mark_reached(expectations);
    const std::size_t index = first_mismatch(found, expectations, scope);
    if ((index == found.size()) == step.must_match) return;
    const std::string when =
        fmt::format("{} into the {}", span_text(run_.now() - began), span_text(span));
    if (step.must_match) {
      return fail_in_watch(
          expectations[index],
          fmt::format("{}, {} for which it must hold",
                      mismatch_text(found[index], expectations[index], scope), when));
    }
    std::vector<std::string> parts;
    for (std::size_t part = 0; part < found.size(); ++part) {
      parts.push_back(
          fmt::format("{}: expected never {}, but it is {}", expectations[part].site.word,
                      pattern_text(expectations[part].pattern, scope), excerpt_of(found[part])));
    }
    fail_in_watch(expectations.front(), fmt::format("{}, {}", fmt::join(parts, "; "), when));
  });
  sleep_until(run_, began + span);
  if (run_.recording()) run_.journal->rename_step("watched for " + span_text(span));
  if (run_.now() != began + span) return;
  Object object{"check", step.must_match ? "always" : "never"};
  Gate over;
  wait_out_the_instant(object, over);
  if (run_.recording())
    run_.journal->rename_step(step.must_match ? "always: it held" : "never: it did not happen");
}

std::list<Watch> Checks::always(const Expectations& expectations, const Scope& scope) {
  if (expectations.empty()) return {};
  return watch(expectations, [this, &expectations, &scope](const Values& found) {
    mark_reached(expectations);
    const std::size_t index = first_mismatch(found, expectations, scope);
    if (index == found.size()) return;
    fail_in_watch(expectations[index], mismatch_text(found[index], expectations[index], scope) +
                                           "; it must always hold");
  });
}

}  // namespace heddle::detail
