#include "language/step_compiler.hpp"

#include <fmt/format.h>

#include "language/outage_steps.hpp"
#include "values/coerce.hpp"
#include "values/suggest.hpp"

namespace heddle::detail {
namespace {

const Type times_type{.kind = Value::Kind::integer, .least = 0};

}  // namespace

StepCompiler::StepCompiler(const SystemSpec& system, const Node* define, ConstantReader& constants,
                           NameChecker& names, Diagnostics& diagnostics)
    : system_(system), constants_(constants), names_(names), diagnostics_(diagnostics) {
  if (define != nullptr) definitions_.read(*define);
}

Steps StepCompiler::read_task_steps(const Node* list) {
  expressions_.nesting().in_actor = true;
  Steps steps = read_steps(list);
  expressions_.nesting().in_actor = false;
  return steps;
}

void StepCompiler::check_unused_definitions(const Source& file) {
  const bool failed = diagnostics_.failed();
  ++expressions_.nesting().repeats;
  // Only a `do` would say what their names mean.
  names_.ignoring_uses([&] {
    for (const Node::Entry* entry : definitions_.unused()) {
      if (entry->key.at.source != &file) continue;
      if (!failed)
        diagnostics_.warning(entry->key.at,
                             fmt::format("no step says \"do: {}\"", entry->key.text));
      read_task_steps(&entry->value);
    }
  });
  --expressions_.nesting().repeats;
}

Attempt StepCompiler::read_attempt(const Node& list) {
  Attempt attempt{read_steps(&list)};
  const auto is_allowed = [](const Step& step) {
    return std::holds_alternative<Invoke>(step.action) ||
           std::holds_alternative<Sleep>(step.action);
  };
  if (!diagnostics_.failed() && !std::ranges::all_of(attempt.steps, is_allowed))
    diagnostics_.error(list.at, "\"attempt\" takes only operations and \"sleep\"");
  return attempt;
}

Try StepCompiler::read_actor_body(const Fields& fields, const Node& map) {
  expressions_.nesting().in_actor = true;
  Try body{required_steps(fields, map), read_steps(fields["finally"])};
  expressions_.nesting().in_actor = false;
  return body;
}

Steps StepCompiler::read_steps(const Node* list) {
  Steps steps;
  if (list == nullptr || list->is_blank()) return steps;
  if (!list->is_list()) {
    diagnostics_.error(list->at,
                       "expected a list of steps here, each on a line that starts with \"- \"");
    return steps;
  }
  for (const Node& item : list->items) {
    // An alias for a list of steps stands for those steps.
    if (item.is_list()) {
      std::ranges::move(read_steps(&item), std::back_inserter(steps));
    } else {
      steps.push_back(read_step(item));
    }
  }
  return steps;
}

Steps StepCompiler::required_steps(const Fields& fields, const Node& map) {
  if (fields["steps"] == nullptr) diagnostics_.error(map.at, "\"steps\" is missing");
  return read_steps(fields["steps"]);
}

Step StepCompiler::read_step(const Node& node) {
  if (node.is_blank() || (node.is_map() && node.entries.empty())) {
    diagnostics_.error(node.at, "this step is empty");
    return {};
  }
  if (node.entries.size() > 1) {
    diagnostics_.error(
        node.entries[1].key.at,
        fmt::format("a step has one word, but this one has \"{}\" and \"{}\"; start a new step "
                    "with \"- \", or indent an argument further",
                    node.entries[0].key.text, node.entries[1].key.text));
    return {};
  }
  const Node blank{.at = node.at};
  const Node& word = node.is_map() ? node.entries[0].key : node;
  const Node& value = node.is_map() ? node.entries[0].value : blank;
  const OperationSpec* operation = find_named(system_.operations, word.text);
  const ParameterSpec* common = find_named(common_steps(), word.text);
  if (operation == nullptr && common == nullptr) {
    report_unknown_step(word);
    return {};
  }
  Step step{site_of(word), {}, points_.add(Point::Kind::step, word.at, folded(word.text))};
  definitions_.enter_step();
  step.action = operation != nullptr ? calls_.read_invocation(*operation, value)
                                     : read_common_step(*common, value);
  definitions_.leave_step();
  return step;
}

void StepCompiler::report_unknown_step(const Node& word) {
  std::vector<std::string> known = names_of(system_.operations);
  std::ranges::copy(names_of(common_steps()), std::back_inserter(known));
  const std::string first = folded(word.text.substr(0, word.text.find_first_of(" :")));
  diagnostics_.error(word.at,
                     fmt::format("unknown step \"{}\"{}", word.text,
                                 std::ranges::count(known, first) != 0
                                     ? fmt::format("; put a colon and a space after \"{}\"", first)
                                     : suggestion(word.text, known)));
}

Step::Action StepCompiler::read_common_step(const ParameterSpec& step, const Node& value) {
  const std::string& word = step.name;
  if (word == "settle" || word == "heal") {
    if (!value.is_blank() && !(value.is_map() && value.entries.empty())) {
      diagnostics_.error(value.at, fmt::format("\"{}\" takes no value", word));
    }
    return word == "heal" ? Step::Action(Heal{}) : Settle{};
  }
  if (word == "expect") return Expect{calls_.read_checks(value, word)};
  if (word == "eventually" || word == "always" || word == "never")
    return read_timed_check(word, value);
  if (word == "let") return Let{read_bindings(value)};
  if (word == "if") return read_if(value);
  if (word == "do") return read_do(value);
  if (word == "explore") return calls_.read_explore(value);
  if (word == "attempt") return read_attempt(value);
  if (word == "partition") return read_partition(value, expressions_, diagnostics_);
  if (word == "pause") return read_pause(value, expressions_, diagnostics_);
  if (word == "repeat") return read_repeat(value);
  if (word == "one_of") return read_one_of(value);
  if (word == "try") {
    if (!require_map(value, "\"steps\" and \"finally\"", diagnostics_)) return {};
    const Fields fields(value, {"steps", "finally"}, "key of try", diagnostics_);
    return Try{required_steps(fields, value), read_steps(fields["finally"])};
  }
  return read_step_with_argument(step, value);
}

Step::Action StepCompiler::read_step_with_argument(const ParameterSpec& step, const Node& value) {
  const std::string& word = step.name;
  Expression argument = expressions_.compile(value, step.type);
  if (word == "sleep") return Sleep{std::move(argument)};
  if (word == "at") return At{std::move(argument)};
  if (word == "fail") return Fail{std::move(argument)};
  if (word == "crash") return NodeStep{NodeStep::Kind::crash, std::move(argument)};
  if (word == "kill") return NodeStep{NodeStep::Kind::kill, std::move(argument)};
  if (word == "restart") return NodeStep{NodeStep::Kind::restart, std::move(argument)};
  if (word == "signal") {
    names_.define_gate(argument);
    return Signal{std::move(argument)};
  }
  if (is_constant(argument) && argument.constant.kind() == Value::Kind::text) {
    NameChecker::Use use{argument.constant.text(), value.at};
    if (word == "wait") {
      names_.use_gate(std::move(use));
    } else {
      names_.use_actor(std::move(use));
    }
  }
  if (word == "wait") return Wait{std::move(argument)};
  return Cancel{std::move(argument)};
}

Step::Action StepCompiler::read_repeat(const Node& value) {
  if (!require_map(value, "\"steps\", and perhaps \"times\", \"every\" and \"until_throws\"",
                   diagnostics_))
    return {};
  const Fields fields(value, {"times", "every", "until_throws", "steps"}, "key of repeat",
                      diagnostics_);
  const auto read = [&](std::string_view key, const Type& type) {
    return fields[key] != nullptr ? std::optional(expressions_.compile(*fields[key], type))
                                  : std::nullopt;
  };
  Repeat repeat{
      read("times", times_type), read("every", duration_type), read("until_throws", text_type), {}};
  ++expressions_.nesting().repeats;
  repeat.steps = required_steps(fields, value);
  --expressions_.nesting().repeats;
  return repeat;
}

Step::Action StepCompiler::read_one_of(const Node& value) {
  if (value.items.empty()) {
    diagnostics_.error(value.at,
                       "\"one_of\" needs a list of branches, each a step or a list of steps");
  }
  OneOf choice;
  for (const Node& branch : value.items) {
    choice.branches.push_back(
        read_branch(branch, fmt::format("branch {}", choice.branches.size() + 1)));
  }
  return choice;
}

Branch StepCompiler::read_branch(const Node& steps, std::string label) {
  const std::size_t point = points_.add(Point::Kind::branch, steps.at, std::move(label));
  return {point, steps.is_list() ? read_steps(&steps) : Steps{read_step(steps)}};
}

Step::Action StepCompiler::read_timed_check(const std::string& word, const Node& value) {
  const std::string time_key = word == "eventually" ? "within" : "for";
  const std::string shape = fmt::format("\"{}\" and \"expect\"", time_key);
  if (!require_map(value, shape, diagnostics_)) return {};
  const Fields fields(value, {time_key, "expect"}, "key of " + word, diagnostics_);
  const Node* expect = fields["expect"];
  if (fields[time_key] == nullptr || expect == nullptr ||
      (expect->is_map() && expect->entries.empty())) {
    diagnostics_.error(
        value.at, fmt::format("\"{}\" needs {}, as in {{{}: 5m, expect: {{OBSERVABLE: VALUE}}}}",
                              word, shape, time_key));
    return {};
  }
  Expression span = expressions_.compile(*fields[time_key], duration_type);
  Expectations checks = calls_.read_checks(*expect, word);
  if (word == "eventually") return Eventually{std::move(span), std::move(checks)};
  return Throughout{std::move(span), std::move(checks), word == "always"};
}

Step::Action StepCompiler::read_if(const Node& value) {
  if (!require_map(value, "\"expect\", \"then\" and perhaps \"else\"", diagnostics_)) return {};
  const Fields fields(value, {"expect", "then", "else"}, "key of if", diagnostics_);
  if (fields["expect"] == nullptr || (fields["then"] == nullptr && fields["else"] == nullptr)) {
    diagnostics_.error(value.at, "\"if\" needs \"expect\", and steps under \"then\" or \"else\"");
    return {};
  }
  const Node nothing{.kind = Node::Kind::list, .at = value.at};
  const auto branch = [&](const char* key) {
    return read_branch(fields[key] != nullptr && !fields[key]->is_blank() ? *fields[key] : nothing,
                       key);
  };
  return If{calls_.read_condition(*fields["expect"]), branch("then"), branch("else")};
}

Step::Action StepCompiler::read_do(const Node& value) {
  const Fields fields(value, {"name", "with"}, "key of do", diagnostics_);
  const Node* name = value.is_map() ? fields["name"] : &value;
  if (name == nullptr || !name->is_scalar() || name->is_blank()) {
    diagnostics_.error(value.at, "\"do\" needs the name of a define, or {name: NAME, with: {…}}");
    return {};
  }
  Do call;
  if (fields["with"] != nullptr && !fields["with"]->is_blank())
    call.with = read_bindings(*fields["with"]);
  call.steps = definitions_.steps_of(*name, expressions_.nesting(),
                                     [&](const Node& list) { return read_steps(&list); });
  return call;
}

std::vector<Binding> StepCompiler::read_bindings(const Node& map) {
  std::vector<Binding> bindings;
  if (!require_map(map, "names and their values", diagnostics_)) return bindings;
  for (const auto& [key, value, merged] : map.entries) {
    names_.define_variable(key.text, key.at);
    bindings.push_back({key.text, value.sole_key() == "calc"
                                      ? expressions_.compile_calc(value.entries[0].value, any_type)
                                      : expressions_.compile(value, any_type)});
  }
  return bindings;
}

}  // namespace heddle::detail
