#include "authoring/starter.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "format/json_text.hpp"
#include "language/registry.hpp"
#include "render/words.hpp"

namespace heddle::detail {
namespace {

using Kind = Value::Kind;

/// `text` as a YAML scalar that reads back the same anywhere.
std::string yaml_scalar(const std::string& text) {
  const bool plain = Value::from_word(text).kind() == Kind::text && trimmed(text) == text &&
                     text.find_first_of(",:[]{}#&*!|>'\"%@`?\\") == std::string::npos &&
                     !text.starts_with('-') && printable(text) == text;
  return plain ? text : json_string(text);
}

std::string yaml_value(const Value& value) {
  std::string parts;
  const auto add = [&](const std::string& part) { (parts += parts.empty() ? "" : ", ") += part; };
  for (const Value& item : value.list()) add(yaml_value(item));
  for (const auto& [key, item] : value.map()) add(yaml_scalar(key) + ": " + yaml_value(item));
  switch (value.kind()) {
    case Kind::list:
      return '[' + parts + ']';
    case Kind::map:
      return '{' + parts + '}';
    case Kind::null:
      return "null";
    case Kind::text:
      return yaml_scalar(value.text());
    default:
      return value.text();
  }
}

/// A value of `type`. For an argument, the search picks it where it can.
std::string example(const Type& type, bool drawn) {
  switch (type.kind) {
    case Kind::boolean:
      return drawn ? "{one_of: [true, false]}" : "true";
    case Kind::integer:
    case Kind::real: {
      const std::int64_t low = std::clamp<std::int64_t>(1, type.least, type.most);
      const std::int64_t high = std::clamp<std::int64_t>(100, low, type.most);
      return drawn && low < high ? fmt::format("{{between: [{}, {}]}}", low, high)
                                 : std::to_string(low);
    }
    case Kind::duration:
      return duration_text(std::max<Nanos>(type.unit, 1'000'000'000));
    case Kind::time:
      return "2026-10-15T22:00:00Z";
    case Kind::list:
      return "[]";
    case Kind::map:
      return "{}";
    default:
      return type.choices.empty() ? "a1" : yaml_scalar(type.choices.front());
  }
}

std::string step_of(const OperationSpec& operation, const std::string& more) {
  std::string arguments;
  for (const ParameterSpec& argument : operation.arguments) {
    if (!argument.type.optional)
      arguments +=
          fmt::format(", {}: {}", yaml_scalar(argument.name), example(argument.type, true));
  }
  arguments += more;
  return "- " + yaml_scalar(operation.name) +
         (arguments.empty() ? "" : ": {" + arguments.substr(2) + '}');
}

std::string with_comment(const std::string& line, const std::string& help) {
  return fmt::format("{}  # {}\n", padded(line, 38), printable(help));
}

}  // namespace

std::string starter_scenario(const SystemSpec& system) {
  std::string text = fmt::format("# {}\n# Take the # off a line to use it.\nname: {}\nsystem: {}\n",
                                 printable(system.help), yaml_scalar("two users of " + system.name),
                                 yaml_scalar(system.name));
  if (!system.settings.empty()) text += "\nwith:\n";
  for (const SettingSpec& setting : system.settings) {
    text += with_comment(
        fmt::format("  # {}: {}", yaml_scalar(setting.name), yaml_value(setting.initial)),
        setting.help);
  }

  text += "\nfaults:\n";
  for (const FaultSpec& fault : faults_of(system))
    text +=
        with_comment(fmt::format("  # {}: {{chance: 10%}}", yaml_scalar(fault.name)), fault.help);

  text += "\nactors:\n  user:\n" +
          with_comment("    count: 2", "Both do these steps, at the same time.");
  text += "    steps:\n";
  if (system.operations.empty()) text += "      - sleep: 1s\n";
  for (const OperationSpec& operation : system.operations) {
    if (&operation == &system.operations.front()) {
      text += "      # may_throw names part of an error that is allowed. \"\" allows any.\n";
      text += with_comment("      " + step_of(operation, ", may_throw: \"\""), operation.help);
    } else {
      text += with_comment("      # " + step_of(operation, ""), operation.help);
    }
  }

  text += "\n# What must be true at the end of every run.\nexpect:\n";
  text += "  actors: {user.1: done, user.2: done}\n";
  for (const ObservableSpec& observable : system.observables) {
    text += with_comment(
        fmt::format("  # {}: {}", yaml_scalar(observable.name), example(observable.type, false)),
        observable.help);
  }
  if (!system.properties.empty()) text += "\n# These properties are checked as well.\n";
  for (const PropertySpec& property : system.properties)
    text += fmt::format("#   {}: {}\n", printable(property.name), printable(property.help));
  return text;
}

}  // namespace heddle::detail
