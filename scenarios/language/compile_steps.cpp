#include <fmt/format.h>

#include "language/compiler.hpp"
#include "language/names.hpp"
#include "values/coerce.hpp"
#include "values/suggest.hpp"

namespace heddle::detail {
namespace {

const Type times_type{.kind = Value::Kind::integer, .least = 0};

}  // namespace

Steps Compiler::read_steps(const Node* list) {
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

Steps Compiler::required_steps(const Fields& fields, const Node& map) {
  if (fields["steps"] == nullptr) diagnostics_.error(map.at, "\"steps\" is missing");
  return read_steps(fields["steps"]);
}

Step Compiler::read_step(const Node& node) {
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
  if (const OperationSpec* operation = find_named(scenario_.system->operations, word.text)) {
    return {site_of(word), read_invocation(*operation, value)};
  }
  if (const ParameterSpec* step = find_named(common_steps(), word.text)) {
    return {site_of(word), read_common_step(*step, value)};
  }
  std::vector<std::string> known = names_of(scenario_.system->operations);
  std::ranges::copy(names_of(common_steps()), std::back_inserter(known));
  const std::string first = folded(word.text.substr(0, word.text.find_first_of(" :")));
  diagnostics_.error(word.at,
                     fmt::format("unknown step \"{}\"{}", word.text,
                                 std::ranges::count(known, first) != 0
                                     ? fmt::format("; put a colon and a space after \"{}\"", first)
                                     : suggestion(word.text, known)));
  return {};
}

Step::Action Compiler::read_common_step(const ParameterSpec& step, const Node& value) {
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
    if (!require_map(value, "\"steps\" and \"finally\"")) return {};
    const Fields fields(value, {"steps", "finally"}, "key of try", diagnostics_);
    return Try{required_steps(fields, value), read_steps(fields["finally"])};
  }

  Expression argument = expression(value, step.type);
  const Use use{argument.constant.text(), value.at};
  if (word == "sleep") return Sleep{std::move(argument)};
  if (word == "at") return At{std::move(argument)};
  if (word == "fail") return Fail{std::move(argument)};
  if (word == "signal") {
    signals_computed_ |= !is_constant(argument);
    signalled_.insert(use.name);
    return Signal{std::move(argument)};
  }
  if (is_constant(argument) && argument.constant.kind() == Value::Kind::text) {
    (word == "wait" ? awaited_ : cancelled_).push_back(use);
  }
  if (word == "wait") return Wait{std::move(argument)};
  return Cancel{std::move(argument)};
}

Step::Action Compiler::read_invocation(const OperationSpec& operation, const Node& value) {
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
    invoke.arguments.push_back(given != nullptr ? expression(*given, argument.type) : Expression{});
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
    invoke.returns = pattern(*fields["returns"], *operation.result, false);
  }
  invoke.must_throw = fields["throws"] != nullptr;
  if (const Node* error = fields[invoke.must_throw ? "throws" : "may_throw"]) {
    invoke.throws = expression(*error, text_type);
  }
  if (const auto name =
          fields["save"] != nullptr ? constant(*fields["save"], text_type) : std::nullopt) {
    invoke.save = name->text();
    saved_.insert(invoke.save);
    if (row_ != nullptr && std::ranges::any_of(row_->cells, [&](const Node::Entry& cell) {
          return folded(cell.key.text) == folded(invoke.save);
        })) {
      diagnostics_.error(fields["save"]->at, "a column of \"cases\" has this name already");
    }
    if (invoke.save.empty() || invoke.save.starts_with('$') || is_reserved_name(invoke.save)) {
      diagnostics_.error(fields["save"]->at,
                         "a saved name has no $ here, and is neither \"i\" nor \"actor\"");
    }
  }
  return invoke;
}

Step::Action Compiler::read_repeat(const Node& value) {
  if (!require_map(value, "\"steps\", and perhaps \"times\", \"every\" and \"until_throws\""))
    return {};
  const Fields fields(value, {"times", "every", "until_throws", "steps"}, "key of repeat",
                      diagnostics_);
  const auto read = [&](std::string_view key, const Type& type) {
    return fields[key] != nullptr ? std::optional(expression(*fields[key], type)) : std::nullopt;
  };
  Repeat repeat{
      read("times", times_type), read("every", duration_type), read("until_throws", text_type), {}};
  ++repeats_;
  repeat.steps = required_steps(fields, value);
  --repeats_;
  return repeat;
}

Step::Action Compiler::read_one_of(const Node& value) {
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

std::vector<Expectation> Compiler::read_expectations(const Node& map) {
  std::vector<Expectation> expectations;
  if (!require_map(map, "observables and their expected values")) return expectations;
  const auto& own = scenario_.system->observables;
  std::vector<std::string> known = names_of(own);
  std::ranges::copy(names_of(common_observables()), std::back_inserter(known));
  const Fields fields(map, known, "observable", diagnostics_);
  for (const Node::Entry& entry : map.entries) {
    if (fields[entry.key.text] != &entry.value) continue;
    if (const ObservableSpec* observable = find_named(own, entry.key.text)) {
      expectations.push_back(
          {site_of(entry.key), observable, pattern(entry.value, observable->type, false)});
      continue;
    }
    const ParameterSpec* spec = find_named(common_observables(), entry.key.text);
    const auto common = static_cast<Common>(spec - common_observables().data());
    expectations.push_back({site_of(entry.key), common, pattern(entry.value, spec->type, false)});
    scenario_.expects_failures |= common == Common::failures;
    if (common != Common::actors || expectations.back().pattern.kind != Pattern::Kind::map)
      continue;
    for (const Node::Entry& actor : entry.value.entries) {
      if (actor.key.text.find('$') == std::string::npos)
        observed_.push_back({actor.key.text, actor.key.at});
    }
  }
  return expectations;
}

}  // namespace heddle::detail
