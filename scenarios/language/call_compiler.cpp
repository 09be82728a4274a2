#include "language/call_compiler.hpp"

#include <fmt/format.h>

#include <filesystem>

#include "values/suggest.hpp"

namespace heddle::detail {
namespace {

constexpr int default_explored_calls = 20;
const Type explored_calls_type{.kind = Value::Kind::integer, .least = 0};

/// Whether a map after an operation's name is its first argument, and not its arguments by name.
bool is_one_value(const Node& node, const OperationSpec& operation) {
  const std::string word = node.sole_key();
  if (word == "calc") return find_named(operation.arguments, word) == nullptr;
  return word == "between" || word == "one_of" || word == "literal";
}

/// If the first argument is a struct, its fields may stand among the other arguments. This moves
/// them into a map under the argument's name.
Node with_fields_gathered(const Node& map, const OperationSpec& operation) {
  if (operation.arguments.empty() || !is_struct(operation.arguments[0].type)) return map;
  const ParameterSpec& first = operation.arguments[0];
  Node arguments{.kind = Node::Kind::map, .at = map.at};
  Node fields = arguments;
  for (const Node::Entry& entry : map.entries) {
    const ParameterSpec* argument = find_named(operation.arguments, entry.key.text);
    if (argument == &first && (!entry.value.is_scalar() || !find_field(first.type, first.name)))
      return map;
    const bool is_other = (argument != nullptr && argument != &first) ||
                          find_named(common_arguments(), entry.key.text) != nullptr;
    (is_other ? arguments : fields).entries.push_back(entry);
  }
  if (!fields.entries.empty())
    arguments.entries.push_back({{.at = map.at, .text = first.name}, fields});
  return arguments;
}

}  // namespace

Site site_of(const Node& word) {
  return {fmt::format("{}:{}", std::filesystem::path(word.at.source->name).filename().string(),
                      word.at.line),
          folded(word.text)};
}

Invoke CallCompiler::read_invocation(const OperationSpec& operation, const Node& value) {
  const bool named = value.is_map() && !is_one_value(value, operation);
  std::vector<std::string> known = names_of(operation.arguments);
  std::ranges::copy(names_of(common_arguments()), std::back_inserter(known));
  const Node map = named ? with_fields_gathered(value, operation) : Node{.kind = Node::Kind::map};
  const Fields fields(map, known, "argument of " + operation.name, diagnostics_);
  if (!named && !value.is_blank() && operation.arguments.empty()) {
    diagnostics_.error(value.at, fmt::format("\"{}\" takes no value", operation.name));
  }

  Invoke invoke{&operation};
  for (const ParameterSpec& argument : operation.arguments) {
    const bool is_bare = !named && !value.is_blank() && invoke.arguments.empty();
    const Node* given = is_bare ? &value : fields[argument.name];
    if (is_bare && value.sole_key() == "calc") {
      invoke.arguments.push_back(expressions_.compile_calc(value.entries[0].value, argument.type));
      continue;
    }
    invoke.arguments.push_back(given != nullptr ? expressions_.compile(*given, argument.type)
                                                : Expression{});
    if (given == nullptr && !argument.type.optional) {
      diagnostics_.error(value.at, fmt::format("\"{}\" needs \"{}\", which is {}", operation.name,
                                               argument.name, type_text(argument.type)));
    }
  }
  read_outcome(fields, invoke);
  return invoke;
}

void CallCompiler::read_outcome(const Fields& fields, Invoke& invoke) {
  const OperationSpec& operation = *invoke.operation;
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
  for (const char* key : {"returns", "throws"}) {
    if (fields[key] == nullptr) continue;
    invoke.check = points_.add(Point::Kind::check, fields[key]->at,
                               fmt::format("{} of {}", key, operation.name));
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
}

std::vector<const OperationSpec*> CallCompiler::read_operations(const Node& names) {
  std::vector<const OperationSpec*> operations;
  for (const Node& word : words_of(names)) {
    if (const OperationSpec* operation = find_named(system_.operations, word.text)) {
      operations.push_back(operation);
    } else {
      diagnostics_.error(word.at, fmt::format("system {} has no operation \"{}\"{}", system_.name,
                                              word.value().text(),
                                              suggestion(word.text, names_of(system_.operations))));
    }
  }
  return operations;
}

Explore CallCompiler::read_explore(const Node& value) {
  const bool named = value.is_map() && !is_one_value(value, {});
  const Node none{.kind = Node::Kind::map};
  const Fields fields(named ? value : none, {"times", "only", "except"}, "key of explore",
                      diagnostics_);
  const Node* times = named || value.is_blank() ? fields["times"] : &value;
  Explore explore{times != nullptr ? expressions_.compile(*times, explored_calls_type)
                                   : Expression{.constant = default_explored_calls},
                  {}};
  const std::size_t errors = diagnostics_.errors();
  const auto only = read_operations(fields["only"] != nullptr ? *fields["only"] : Node{});
  const auto except = read_operations(fields["except"] != nullptr ? *fields["except"] : Node{});
  for (const OperationSpec& operation : system_.operations) {
    if ((fields["only"] == nullptr || std::ranges::count(only, &operation) != 0) &&
        std::ranges::count(except, &operation) == 0)
      explore.operations.push_back(&operation);
  }
  if (explore.operations.empty() && diagnostics_.errors() == errors)
    diagnostics_.error(value.at, "this leaves \"explore\" no operation to call");
  return explore;
}

std::vector<const Node::Entry*> CallCompiler::observables_in(const Node& map) {
  std::vector<const Node::Entry*> entries;
  if (!require_map(map, "observables and their expected values", diagnostics_)) return entries;
  std::vector<std::string> known = names_of(system_.observables);
  std::ranges::copy(names_of(common_observables()), std::back_inserter(known));
  const Fields fields(map, known, "observable", diagnostics_);
  for (const Node::Entry& entry : map.entries) {
    if (fields[entry.key.text] == &entry.value) entries.push_back(&entry);
  }
  return entries;
}

Expectation CallCompiler::read_expectation(const Node::Entry& entry) {
  if (const ObservableSpec* observable = find_named(system_.observables, entry.key.text))
    return {site_of(entry.key), observable, patterns_.compile(entry.value, observable->type)};
  const ParameterSpec* spec = find_named(common_observables(), entry.key.text);
  const auto common = static_cast<CommonObservable>(spec - common_observables().data());
  Expectation expectation{site_of(entry.key), common, patterns_.compile(entry.value, spec->type)};
  if (common == CommonObservable::actors && expectation.pattern.kind == Pattern::Kind::map) {
    for (const Node::Entry& actor : entry.value.entries) {
      if (actor.key.text.find('$') == std::string::npos)
        names_.use_instance({actor.key.text, actor.key.at});
    }
  }
  return expectation;
}

Expectations CallCompiler::read_condition(const Node& map) {
  Expectations expectations;
  for (const Node::Entry* entry : observables_in(map))
    expectations.push_back(read_expectation(*entry));
  return expectations;
}

Expectations CallCompiler::read_checks(const Node& map, std::string_view word) {
  Expectations expectations;
  for (const Node::Entry* entry : observables_in(map)) {
    Expectation& check = expectations.emplace_back(read_expectation(*entry));
    check.point =
        points_.add(Point::Kind::check, entry->key.at, fmt::format("{} {}", word, check.site.word));
    expects_failures_ |= check.observable == decltype(check.observable)(CommonObservable::failures);
  }
  return expectations;
}

}  // namespace heddle::detail
