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
};

struct Expectation {
  Site site;  ///< `site.word` is the observable's name.
  std::variant<const ObservableSpec*, CommonObservable> observable;
  Pattern pattern;
};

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
};
struct Sleep { Expression span; };
struct At { Expression time; };
struct Signal { Expression gate; };
struct Wait { Expression gate; };
struct Settle {};
struct Expect { std::vector<Expectation> expectations; };
struct Repeat {
  std::optional<Expression> times;
  std::optional<Expression> every;
  std::optional<Expression> until_throws;
  Steps steps;
};
struct Try { Steps steps; Steps finally; };
struct OneOf { std::vector<Steps> branches; };
struct Fail { Expression text; };
struct Cancel { Expression actor; };
// clang-format on

struct Step {
  using Action = std::variant<Settle, Invoke, Sleep, At, Signal, Wait, Expect, Repeat, Try, OneOf,
                              Fail, Cancel>;
  Site site;
  Action action;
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

  std::vector<Actor> actors;
  std::vector<Expectation> final_expectations;
  bool expects_failures = false;  ///< Some `expect` names `failures`.
  std::string expect_failure;
  std::string skip;       ///< Why it is not run; "" if it is.
  std::string known_bug;  ///< Why it is known to fail; "" if it is not.
  /// In the order of their compilation. No two have the same kind, place and label.
  std::vector<Point> points;
};

}  // namespace heddle::detail
