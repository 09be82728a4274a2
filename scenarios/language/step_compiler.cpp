#include "language/step_compiler.hpp"

#include <fmt/format.h>

#include <filesystem>

#include "values/coerce.hpp"
#include "values/suggest.hpp"

namespace heddle::detail {
namespace {

const Type times_type{.kind = Value::Kind::integer, .least = 0};

Site site_of(const Node& word) {
  return {fmt::format("{}:{}", std::filesystem::path(word.at.source->name).filename().string(),
                      word.at.line),
          folded(word.text)};
}

bool is_drawn_or_literal(const Node& node) {
  const std::string word = node.sole_key();
  return word == "between" || word == "one_of" || word == "literal";
}

}  // namespace

Try StepCompiler::read_actor_body(const Node& list) {
  expressions_.nesting().in_actor = true;
  Try body{read_steps(&list), {}};
  expressions_.nesting().in_actor = false;
  return body;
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
  if (const OperationSpec* operation = find_named(system_.operations, word.text)) {
    return {site_of(word), read_invocation(*operation, value)};
  }
  if (const ParameterSpec* step = find_named(common_steps(), word.text)) {
    return {site_of(word), read_common_step(*step, value)};
  }
  std::vector<std::string> known = names_of(system_.operations);
  std::ranges::copy(names_of(common_steps()), std::back_inserter(known));
  const std::string first = folded(word.text.substr(0, word.text.find_first_of(" :")));
  diagnostics_.error(word.at,
                     fmt::format("unknown step \"{}\"{}", word.text,
                                 std::ranges::count(known, first) != 0
                                     ? fmt::format("; put a colon and a space after \"{}\"", first)
                                     : suggestion(word.text, known)));
  return {};
}

Step::Action StepCompiler::read_common_step(const ParameterSpec& step, const Node& value) {
  const std::string& word = step.name;
  if (word == "settle") {
    if (!value.is_blank() && !(value.is_map() && value.entries.empty())) {
      diagnostics_.error(value.at, "\"settle\" takes no value");
    }
    return Settle{};
  }
  if (word == "expect") return Expect{read_expectations(value)};
  if (word == "repeat") return read_repeat(value);
  if (word == "one_of") return read_one_of(value);
  if (word == "try") {
    if (!require_map(value, "\"steps\" and \"finally\"", diagnostics_)) return {};
    const Fields fields(value, {"steps", "finally"}, "key of try", diagnostics_);
    return Try{required_steps(fields, value), read_steps(fields["finally"])};
  }

  Expression argument = expressions_.compile(value, step.type);
  if (word == "sleep") return Sleep{std::move(argument)};
  if (word == "at") return At{std::move(argument)};
  if (word == "fail") return Fail{std::move(argument)};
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

Step::Action StepCompiler::read_invocation(const OperationSpec& operation, const Node& value) {
  const bool named = value.is_map() && !is_drawn_or_literal(value);
  std::vector<std::string> known = names_of(operation.arguments);
  std::ranges::copy(names_of(common_arguments()), std::back_inserter(known));
  const Node none{.kind = Node::Kind::map};
  const Fields fields(named ? value : none, known, "argument of " + operation.name, diagnostics_);
  if (!named && !value.is_blank() && operation.arguments.empty()) {
    diagnostics_.error(value.at, fmt::format("\"{}\" takes no value", operation.name));
  }

  Invoke invoke{&operation};
  for (const ParameterSpec& argument : operation.arguments) {
    const Node* given =
        !named && !value.is_blank() && invoke.arguments.empty() ? &value : fields[argument.name];
    invoke.arguments.push_back(given != nullptr ? expressions_.compile(*given, argument.type)
                                                : Expression{});
    if (given == nullptr && !argument.type.optional) {
      diagnostics_.error(value.at, fmt::format("\"{}\" needs \"{}\", which is {}", operation.name,
                                               argument.name, type_text(argument.type)));
    }
  }

  for (const char* key : {"returns", "save"}) {
    if (fields[key] != nullptr && !operation.result) {
      diagnostics_.error(fields[key]->at, fmt::format("\"{}\" returns nothing", operation.name));
    }
  }
  for (const char* key : {"returns", "save", "may_throw"}) {
    if (fields[key] != nullptr && fields["throws"] != nullptr) {
      diagnostics_.error(fields[key]->at, fmt::format("\"{}\" cannot go with \"throws\"", key));
    }
  }
  if (fields["returns"] != nullptr && operation.result) {
    invoke.returns = patterns_.compile(*fields["returns"], *operation.result);
  }
  invoke.must_throw = fields["throws"] != nullptr;
  if (const Node* error = fields[invoke.must_throw ? "throws" : "may_throw"]) {
    invoke.throws = expressions_.compile(*error, text_type);
  }
  if (const auto name =
          fields["save"] != nullptr ? constants_.read(*fields["save"], text_type) : std::nullopt) {
    invoke.save = name->text();
    names_.define_variable(invoke.save, fields["save"]->at);
  }
  return invoke;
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
    choice.branches.push_back(branch.is_list() ? read_steps(&branch) : Steps{read_step(branch)});
  }
  return choice;
}

std::vector<Expectation> StepCompiler::read_expectations(const Node& map) {
  std::vector<Expectation> expectations;
  if (!require_map(map, "observables and their expected values", diagnostics_)) return expectations;
  const auto& own = system_.observables;
  std::vector<std::string> known = names_of(own);
  std::ranges::copy(names_of(common_observables()), std::back_inserter(known));
  const Fields fields(map, known, "observable", diagnostics_);
  for (const Node::Entry& entry : map.entries) {
    if (fields[entry.key.text] != &entry.value) continue;
    if (const ObservableSpec* observable = find_named(own, entry.key.text)) {
      expectations.push_back(
          {site_of(entry.key), observable, patterns_.compile(entry.value, observable->type)});
      continue;
    }
    const ParameterSpec* spec = find_named(common_observables(), entry.key.text);
    const auto common = static_cast<CommonObservable>(spec - common_observables().data());
    expectations.push_back(
        {site_of(entry.key), common, patterns_.compile(entry.value, spec->type)});
    expects_failures_ |= common == CommonObservable::failures;
    if (common != CommonObservable::actors ||
        expectations.back().pattern.kind != Pattern::Kind::map)
      continue;
    for (const Node::Entry& actor : entry.value.entries) {
      if (actor.key.text.find('$') == std::string::npos)
        names_.use_instance({actor.key.text, actor.key.at});
    }
  }
  return expectations;
}

}  // namespace heddle::detail
