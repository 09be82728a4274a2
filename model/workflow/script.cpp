#include "workflow/script.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <heddle/clock.hpp>
#include <memory>
#include <stdexcept>
#include <string_view>

namespace heddle::model::workflow {
namespace {

enum class Verb : std::uint8_t {
  send,
  output,
  ask,
  count,
  set,
  append,
  add,
  work,
  read,
  write,
  fail
};
enum class ArgumentKind : std::uint8_t { nothing, anything, whole_number, seconds };

struct ActionSyntax {
  std::string_view word;
  Verb verb;
  ArgumentKind argument_kind;
};

constexpr std::array<ActionSyntax, 11> action_syntax{{
    {"send", Verb::send, ArgumentKind::nothing},
    {"output", Verb::output, ArgumentKind::nothing},
    {"ask", Verb::ask, ArgumentKind::nothing},
    {"count", Verb::count, ArgumentKind::nothing},
    {"set", Verb::set, ArgumentKind::anything},
    {"append", Verb::append, ArgumentKind::anything},
    {"add", Verb::add, ArgumentKind::whole_number},
    {"work", Verb::work, ArgumentKind::seconds},
    {"read", Verb::read, ArgumentKind::anything},
    {"write", Verb::write, ArgumentKind::anything},
    {"fail", Verb::fail, ArgumentKind::anything},
}};

struct Action {
  Verb verb;
  Value argument;
};

template <class... Args>
void require_valid(bool condition, fmt::format_string<Args...> format, Args&&... args) {
  if (!condition) throw std::invalid_argument(fmt::format(format, std::forward<Args>(args)...));
}

bool is_number(const Value& value) {
  return value.kind() == Value::Kind::integer || value.kind() == Value::Kind::real;
}

Value sum(const Value& value, const Value& amount) {
  std::int64_t total = 0;
  if (value.kind() != Value::Kind::integer ||
      __builtin_add_overflow(value.integer(), amount.integer(), &total)) {
    throw std::runtime_error(fmt::format("cannot add {} to {}", amount.text(), value.text()));
  }
  return total;
}

/// A handler that takes the message's value through a list of actions.
class Script {
 public:
  explicit Script(std::vector<Action> actions)
      : actions_(std::make_shared<std::vector<Action>>(std::move(actions))) {}

  void operator()(const Message& message, Context& context) {
    auto action = actions_->begin();
    if (message.kind == Message::Kind::response) {
      action = std::ranges::find(*actions_, Verb::ask, &Action::verb) + 1;
    }
    for (Value value = message.value; action != actions_->end(); ++action) {
      perform(*action, value, context);
      if (action->verb == Verb::ask) return;
    }
  }

 private:
  void perform(const Action& action, Value& value, Context& context) {
    const Value& argument = action.argument;
    switch (action.verb) {
      case Verb::send:
        return context.send(value);
      case Verb::output:
        return context.output(value);
      case Verb::ask:
        context.request(value);
        return;
      case Verb::count:
        value = ++count_;
        return;
      case Verb::set:
        value = argument;
        return;
      case Verb::append:
        value = value.text() + argument.text();
        return;
      case Verb::add:
        value = sum(value, argument);
        return;
      case Verb::work:
        return sleep_for(std::chrono::duration<double>(argument.real()));
      case Verb::read:
        value = context.read(argument.text());
        return;
      case Verb::write:
        return context.write(argument.text(), value);
      case Verb::fail:
        throw std::runtime_error(argument.text());
    }
  }

  std::shared_ptr<const std::vector<Action>> actions_;
  std::int64_t count_ = 0;
};

Action read_action(const std::string& executor, const Value& written) {
  const bool has_argument = written.map().size() == 1;
  const std::string word = has_argument ? written.map().front().first : written.text();
  const Value argument = has_argument ? written.map().front().second : Value();
  const auto syntax = std::ranges::find(action_syntax, word, &ActionSyntax::word);
  if (syntax == action_syntax.end()) {
    std::string known;
    for (const ActionSyntax& each : action_syntax)
      known += fmt::format("{}{}", known.empty() ? "" : ", ", each.word);
    require_valid(false, "{}: {} is not an action; these are: {}", executor, word, known);
  }
  switch (syntax->argument_kind) {
    case ArgumentKind::nothing:
      require_valid(!has_argument, "{}: {} takes no argument", executor, word);
      break;
    case ArgumentKind::anything:
      require_valid(argument.kind() != Value::Kind::null, "{}: {} needs an argument", executor,
                    word);
      break;
    case ArgumentKind::whole_number:
      require_valid(argument.kind() == Value::Kind::integer, "{}: {} needs a whole number",
                    executor, word);
      break;
    case ArgumentKind::seconds:
      require_valid(is_number(argument) && argument.real() >= 0 && argument.real() <= 1e9,
                    "{}: {} needs a number of seconds from 0 to 1000000000, with no unit", executor,
                    word);
  }
  return {syntax->verb, argument};
}

Executor read_executor(const std::string& name, const Value& written) {
  require_valid(written.kind() == Value::Kind::list, "{} needs a list of actions, such as [output]",
                name);
  std::vector<Action> actions;
  for (const Value& action : written.list()) actions.push_back(read_action(name, action));
  require_valid(std::ranges::count(actions, Verb::ask, &Action::verb) <= 1, "{} may ask only once",
                name);
  // A count is the only thing that a script remembers.
  const bool remembers = std::ranges::count(actions, Verb::count, &Action::verb) != 0;
  return {name, Script(std::move(actions)), remembers ? Sharing::exclusive : Sharing::shareable};
}

std::vector<std::string> read_names(const Value& written) {
  if (written.kind() != Value::Kind::list) return {written.text()};
  std::vector<std::string> names;
  for (const Value& name : written.list()) names.push_back(name.text());
  return names;
}

std::function<bool(const Value&)> read_condition(const Value& written) {
  require_valid(written.map().size() == 1, "when needs one test, such as {{above: 500}}");
  const std::string& test = written.map().front().first;
  const Value& operand = written.map().front().second;
  if (test == "is" || test == "is_not") {
    return [text = operand.text(), equal = test == "is"](const Value& value) {
      return (value.text() == text) == equal;
    };
  }
  require_valid(test == "above" || test == "below",
                "{} is not a test; these are: is, is_not, above, below", test);
  require_valid(is_number(operand), "{} needs a number", test);
  return [bound = operand.real(), above = test == "above"](const Value& value) {
    return is_number(value) && (above ? value.real() > bound : value.real() < bound);
  };
}

Edge read_edge(const Value& written) {
  require_valid(written.kind() == Value::Kind::map, "an edge is written {{from: a, to: b}}");
  Edge edge;
  for (const auto& [key, value] : written.map()) {
    if (key == "from") {
      edge.from = read_names(value);
    } else if (key == "to") {
      edge.to = read_names(value);
    } else {
      require_valid(key == "when", "an edge has from, to and when, but no {}", key);
      edge.when = read_condition(value);
    }
  }
  return edge;
}

}  // namespace

Graph read_graph(const Value& written) {
  require_valid(written.kind() == Value::Kind::map, "graph needs a map with executors and edges");
  Graph graph;
  std::vector<std::string> per_run;
  for (const auto& [key, value] : written.map()) {
    if (key == "executors") {
      require_valid(value.kind() == Value::Kind::map,
                    "executors needs a map from names to actions");
      for (const auto& [name, actions] : value.map()) {
        graph.executors.push_back(read_executor(name, actions));
      }
    } else if (key == "edges") {
      require_valid(value.kind() == Value::Kind::list, "edges needs a list");
      for (const Value& edge : value.list()) graph.edges.push_back(read_edge(edge));
    } else {
      require_valid(key == "per_run", "a graph has executors, edges and per_run, but no {}", key);
      per_run = read_names(value);
    }
  }
  for (const std::string& name : per_run) {
    const std::size_t index = graph.index_of(name);
    require_valid(index < graph.executors.size(), "per_run names {}, which is not an executor",
                  name);
    graph.executors[index].sharing = Sharing::per_run;
  }
  return graph;
}

}  // namespace heddle::model::workflow
