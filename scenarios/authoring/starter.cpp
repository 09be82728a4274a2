#include "authoring/starter.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "format/input_error.hpp"
#include "language/registry.hpp"
#include "reader/yaml_text.hpp"
#include "render/words.hpp"

namespace heddle::detail {
namespace {

using Kind = Value::Kind;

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
    case Kind::map: {
      std::string fields;
      for (std::size_t index = 0; index < type.fields.size(); ++index)
        fields += fmt::format("{}{}: {}", index == 0 ? "" : ", ", yaml_scalar(type.fields[index]),
                              example(type.element[index], drawn));
      return '{' + fields + '}';
    }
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

/// All that comes before the actors.
std::string preamble_of(const SystemSpec& system, const std::string& name) {
  std::string text =
      fmt::format("# {}\n# Take the # off a line to use it.\nname: {}\nsystem: {}\n",
                  printable(system.help), yaml_scalar(name), yaml_scalar(system.name));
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
  return text;
}

std::string property_comments(const SystemSpec& system) {
  std::string text;
  for (const PropertySpec& property : system.properties)
    text += fmt::format("#   {}: {}\n", printable(property.name), printable(property.help));
  return text;
}

std::string observable_comments(const SystemSpec& system) {
  std::string text;
  for (const ObservableSpec& observable : system.observables) {
    text += with_comment(
        fmt::format("  # {}: {}", yaml_scalar(observable.name), example(observable.type, false)),
        observable.help);
  }
  return text;
}

}  // namespace

std::string starter_scenario(const SystemSpec& system) {
  std::string text = preamble_of(system, "two users of " + system.name);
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
  text += "  actors: {user.1: done, user.2: done}\n" + observable_comments(system);
  if (!system.properties.empty()) text += "\n# These properties are checked as well.\n";
  return text + property_comments(system);
}

std::string exploring_starter(const SystemSpec& system) {
  if (system.operations.empty())
    throw InputError(fmt::format("system {} has no operation to explore", system.name));
  std::string text = preamble_of(system, "any calls keep the promises of " + system.name);
  text += "\nactors:\n  user:\n" +
          with_comment("    count: 3", "All three make calls, at the same time.");
  text += "    steps:\n" + with_comment("      - explore: {times: 10}",
                                        "heddle picks up to 10 calls, and pauses between them.");
  text += "\n# What must be true after every step of every run.\nalways:\n" +
          observable_comments(system);
  text += system.properties.empty()
              ? "\n# The system has no properties. Without a line under \"always\", only a crash, "
                "a failed\n# assertion, a data race or a deadlock of locks can fail.\n"
              : "\n# These properties are checked as well.\n";
  return text + property_comments(system);
}

}  // namespace heddle::detail
