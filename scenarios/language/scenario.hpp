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
#include "language/registry.hpp"

namespace heddle::detail {

/// A value that is worked out when its step runs.
struct Expression {
  enum class Kind : std::uint8_t { constant, variable, text, list, map, between, one_of };
  Kind kind = Kind::constant;
  Value constant{};  ///< The value of a constant, or the name of a variable.
  std::vector<Expression> parts{};
  std::vector<Expression> keys{};  ///< For a map, the key of each part.
  /// What the result must be turned into, unless that was done in advance.
  const Type* type = nullptr;
};

inline bool is_constant(const Expression& value) {
  return value.kind == Expression::Kind::constant;
}

/// An expected value.
struct Pattern {
  enum class Kind : std::uint8_t {
    equal,
    list,
    map,
    whole_map,
    between,
    one_of,
    at_most,
    at_least,
    contains,
    any_order
  };
  Kind kind = Kind::equal;
  Expression value{};
  std::vector<Pattern> parts{};
  std::vector<Expression> keys{};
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
};

}  // namespace heddle::detail
