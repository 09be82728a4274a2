// A scenario, checked and ready to run.
#pragma once

#include <cstdint>
#include <heddle/detail/binding.hpp>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "format/trace.hpp"
#include "kernel/outcome.hpp"
#include "language/expression.hpp"
#include "language/registry.hpp"

namespace heddle::detail {

/// A place in a scenario's files that a run may or may not reach.
struct Point {
  enum class Kind : std::uint8_t {
    step,    ///< Reached when it begins.
    branch,  ///< Of an `if` or a `one_of`.
    check,   ///< Reached when something is compared with what was expected.
  };
  Kind kind = Kind::step;
  std::string file;  ///< The scenario's own, or one that it includes.
  std::uint32_t line = 0;
  std::uint32_t column = 0;
  std::string label;  ///< "put", "else", "returns of get"
  friend auto operator<=>(const Point&, const Point&) = default;
};

struct Expectation {
  Site site;  ///< `site.word` is the observable's name.
  std::variant<const ObservableSpec*, CommonObservable> observable;
  Pattern pattern;
  std::size_t point = 0;  ///< An index into the scenario's `points`, here and below.
};
using Expectations = std::vector<Expectation>;

struct Step;
using Steps = std::vector<Step>;

// clang-format off
struct Invoke {
  const OperationSpec* operation = nullptr;
  std::vector<Expression> arguments{};
  std::optional<Pattern> returns{};
  std::optional<Expression> throws{};
  bool must_throw = false;
  std::string save{};
  std::optional<std::size_t> check{};  ///< The point of `returns` or `throws`.
};
struct Branch { std::size_t point = 0; Steps steps; };
struct Binding { std::string name; Expression value; };
struct Sleep { Expression span; };
struct At { Expression time; };
struct Signal { Expression gate; };
struct Wait { Expression gate; };
struct Settle {};
struct Expect { Expectations expectations; };
struct Repeat {
  std::optional<Expression> times;
  std::optional<Expression> every;
  std::optional<Expression> until_throws;
  Steps steps;
};
struct Try { Steps steps; Steps finally; };
struct OneOf { std::vector<Branch> branches; };
struct Fail { Expression text; };
struct Cancel { Expression actor; };
struct Eventually { Expression within; Expectations expectations; };
/// `always`, or `never` if the expectations must not match.
struct Throughout { Expression span; Expectations expectations; bool must_match = true; };
struct Let { std::vector<Binding> bindings; };
struct If { Expectations condition; Branch then; Branch otherwise; };
struct Do { std::shared_ptr<const Steps> steps; std::vector<Binding> with; };
struct Explore { Expression times; std::vector<const OperationSpec*> operations; };
struct Attempt { Steps steps; };
/// `sides` is a node, to cut off from all others, or a list of sides. With `to`, it is the one side.
struct Partition { Expression sides; std::optional<Expression> to{}; };
struct Heal {};
struct NodeStep {
  enum class Kind : std::uint8_t { crash, kill, restart, pause };
  Kind kind;
  Expression node;
  Expression span{};  ///< Of a pause.
};
// clang-format on

struct Step {
  using Action = std::variant<Settle, Invoke, Sleep, At, Signal, Wait, Expect, Repeat, Try, OneOf,
                              Fail, Cancel, Eventually, Throughout, Let, If, Do, Explore, Attempt,
                              Partition, Heal, NodeStep>;
  Site site;
  Action action;
  std::size_t point = 0;
};

struct Actor {
  std::string name;
  /// `name`, or with a count `name.1` and so on.
  std::vector<std::string> instances{};
  Try body{};
  std::string group{};
  bool background = false;
};

struct Scenario {
  Origin origin;
  std::vector<std::string> tags;
  const SystemSpec* system = nullptr;
  std::shared_ptr<void> settings;
  Rules rules;
  std::optional<std::uint64_t> runs;
  std::optional<std::string> strategy;

  Actor setup{"setup"};
  std::vector<Actor> actors;
  Actor teardown{"teardown"};
  Expectations invariants;  ///< The top-level `always`.
  Expectations final_expectations;
  bool expects_failures = false;  ///< Some `expect` names `failures`.
  std::string expect_failure;
  std::string skip;       ///< Why it is not run; "" if it is.
  std::string known_bug;  ///< Why it is known to fail; "" if it is not.
  /// In the order of their compilation. No two have the same kind, place and label.
  std::vector<Point> points;
};

}  // namespace heddle::detail
