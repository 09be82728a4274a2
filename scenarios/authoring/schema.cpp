#include "authoring/schema.hpp"

#include <nlohmann/json.hpp>

#include "format/json_dump.hpp"
#include "language/registry.hpp"
#include "search/search.hpp"
#include "values/coerce.hpp"
#include "values/suggest.hpp"

namespace heddle::detail {
namespace {

using Json = nlohmann::ordered_json;
using Kind = Value::Kind;

Json any_of(std::vector<Json> options) { return {{"anyOf", std::move(options)}}; }
Json list_of(Json item) { return {{"type", "array"}, {"items", std::move(item)}}; }
Json of_types(const std::vector<std::string>& types) { return {{"type", types}}; }
Json text_like(const char* pattern) { return {{"type", "string"}, {"pattern", pattern}}; }
Json reference(const std::string& name) { return {{"$ref", "#/definitions/" + name}}; }
Json described(Json schema, const std::string& help) {
  if (schema.contains("$ref")) schema = {{"allOf", Json::array({schema})}};
  schema["description"] = help;
  return schema;
}

/// The schema of a map with these keys and no others. If none is required, it may also be null.
Json map_with(Json keys, const std::vector<std::string>& required = {}) {
  Json map = required.empty() ? of_types({"object", "null"}) : of_types({"object"});
  map["properties"] = keys.is_null() ? Json::object() : std::move(keys);
  map["additionalProperties"] = false;
  if (!required.empty()) map["required"] = required;
  return map;
}

/// Allows a `$name` as well as what `schema` allows.
Json or_name(Json schema) { return any_of({std::move(schema), reference("name")}); }

Json struct_of(const Type& type, const char* alternative);

/// The schema of a value of `type`. `alternative` names the definition that may stand in for one:
/// "drawn", "matcher" or "literal".
Json value_of(const Type& type, const char* alternative) {
  std::vector<Json> options;
  switch (type.kind) {
    case Kind::null:
      return Json::object();
    case Kind::boolean:
      options = {of_types({"boolean"}),
                 Json{{"enum", {"yes", "no", "on", "off", "true", "false"}}}};
      break;
    case Kind::integer:
    case Kind::real:
      options = {of_types({type.kind == Kind::integer ? "integer" : "number"}),
                 text_like("^[-+]?[0-9.]")};
      if (type.least != Type{}.least) options[0]["minimum"] = type.least;
      if (type.most != Type{}.most) options[0]["maximum"] = type.most;
      break;
    case Kind::duration:
    case Kind::time:
      options = {of_types({"number"}), text_like("^[+Pp.0-9]")};
      break;
    case Kind::list:
      options.push_back(list_of(value_of(type.element.front(), alternative)));
      break;
    case Kind::map:
      if (is_struct(type)) {
        options.push_back(struct_of(type, alternative));
        break;
      }
      options.push_back(of_types({"object"}));
      options[0]["additionalProperties"] = value_of(type.element.front(), alternative);
      break;
    default:
      options.push_back(type.choices.empty() ? of_types({"string", "number", "boolean"})
                                             : Json{{"enum", type.choices}});
  }
  if (type.optional) options.push_back(of_types({"null"}));
  options.push_back(reference("name"));
  options.push_back(reference(alternative));
  return any_of(options);
}

Json struct_of(const Type& type, const char* alternative) {
  Json fields;
  for (std::size_t index = 0; index < type.fields.size(); ++index)
    fields[type.fields[index]] = value_of(type.element[index], alternative);
  Json map = map_with(fields);
  map["type"] = "object";
  return map;
}

template <class Specs>
Json keys_of(const Specs& specs, const char* alternative, Json keys = Json::object()) {
  for (const ParameterSpec& spec : specs)
    keys[spec.name] = described(value_of(spec.type, alternative), spec.help);
  return keys;
}

Json word_among(const std::vector<std::string>& words) { return or_name({{"enum", words}}); }

Json invocation_of(const OperationSpec& operation) {
  Json keys = keys_of(common_arguments(), "drawn", keys_of(operation.arguments, "drawn"));
  if (operation.result) {
    keys["returns"].update(value_of(*operation.result, "matcher"));
  } else {
    keys.erase("returns");
    keys.erase("save");
  }
  std::vector<std::string> required;
  for (const ParameterSpec& argument : operation.arguments) {
    if (!argument.type.optional) required.push_back(argument.name);
  }
  std::vector<Json> forms{map_with(keys, required)};
  if (!operation.arguments.empty() && is_struct(operation.arguments[0].type)) {
    // Its fields may stand among the other arguments.
    keys.erase(operation.arguments[0].name);
    keys.update(struct_of(operation.arguments[0].type, "drawn")["properties"]);
    forms.push_back(map_with(keys));
  }
  if (!operation.arguments.empty() &&
      (required.empty() || required.back() == operation.arguments[0].name)) {
    // A map after the word names arguments, unless it draws the first.
    forms.push_back(value_of(operation.arguments[0].type, "drawn"));
    forms.back()["not"] = of_types({"object"});
    forms.push_back(reference("drawn"));
  }
  return described(any_of(forms), operation.help);
}

Json step_of(const SystemSpec& system, const Json& step, const Json& steps, const Json& expect) {
  Json words = keys_of(common_steps(), "drawn");
  const auto drawn = [](const Type& type) { return value_of(type, "drawn"); };
  words["expect"].update(any_of({expect}));
  words["repeat"].update(map_with({{"times", drawn(type_of<std::uint64_t>())},
                                   {"every", drawn(type_of<Clock::duration>())},
                                   {"until_throws", drawn(type_of<std::string>())},
                                   {"steps", steps}},
                                  {"steps"}));
  words["try"].update(map_with({{"steps", steps}, {"finally", steps}}, {"steps"}));
  words["one_of"].update(any_of({steps}));
  words["attempt"].update(any_of({steps}));
  for (const auto& [word, time] :
       {std::pair{"eventually", "within"}, {"always", "for"}, {"never", "for"}})
    words[word].update(map_with({{time, drawn(type_of<Clock::duration>())}, {"expect", expect}},
                                {time, "expect"}));
  words["let"].update(of_types({"object"}));
  const Json branch = any_of({steps, step, of_types({"null"})});
  words["if"].update(
      map_with({{"expect", expect}, {"then", branch}, {"else", branch}}, {"expect"}));
  const Json name = of_types({"string", "number"});
  words["do"].update(
      any_of({name, map_with({{"name", name}, {"with", of_types({"object", "null"})}}, {"name"})}));
  const Json calls = drawn(type_of<std::uint64_t>());
  const Json operations =
      any_of({list_of(word_among(names_of(system.operations))), of_types({"string"})});
  words["explore"].update(
      any_of({calls, map_with({{"times", calls}, {"only", operations}, {"except", operations}})}));
  const Json side = any_of({name, list_of(name), reference("drawn")});
  words["partition"].update(any_of({name, list_of(side), reference("drawn"),
                                    map_with({{"from", side}, {"to", side}}, {"from", "to"})}));
  words["pause"].update(map_with(
      {{"node", drawn(type_of<std::string>())}, {"for", drawn(type_of<Clock::duration>())}},
      {"node", "for"}));
  std::vector<std::string> bare{"settle"};
  for (const char* word : {"explore", "heal"}) {
    if (find_named(system.operations, word) == nullptr) bare.emplace_back(word);
  }
  for (const OperationSpec& operation : system.operations) {
    words[operation.name] = invocation_of(operation);
    if (std::ranges::all_of(operation.arguments, &Type::optional, &ParameterSpec::type))
      bare.push_back(operation.name);
  }
  Json with_value = map_with(words);
  with_value.update({{"type", "object"}, {"minProperties", 1}, {"maxProperties", 1}});
  return any_of({Json{{"enum", bare}}, with_value, steps});
}

Json faults_for(const SystemSpec& system) {
  const Json duration = value_of(type_of<Clock::duration>(), "literal");
  const Json chance = value_of(type_of<double>(), "literal");
  const Json rule = any_of({map_with({{"chance", chance},
                                      {"up_to", duration},
                                      {"until", duration},
                                      {"at_most", value_of(type_of<std::uint64_t>(), "literal")}}),
                            chance, value_of(type_of<bool>(), "literal")});
  Json keys;
  for (const FaultSpec& fault : faults_of(system)) keys[fault.name] = described(rule, fault.help);
  const Json some = any_of({map_with(keys), word_among(names_of(faults_of(system)))});
  return any_of({some, list_of(some)});
}

/// The rules for scenarios of `system`, on top of those for all scenarios.
Json rules_of(const SystemSpec& system, const std::string& id, Json& definitions) {
  const Json steps = reference(id + "_steps");
  const Json expect = reference(id + "_expect");
  definitions[id + "_expect"] = or_name(
      map_with(keys_of(common_observables(), "matcher", keys_of(system.observables, "matcher"))));
  const Json step = reference(id + "_step");
  definitions[id + "_step"] = step_of(system, step, steps, expect);
  definitions[id + "_steps"] = or_name(list_of(step));

  Json settings = keys_of(system.settings, "literal");
  std::vector<std::string> defects = names_of(system.defects);
  defects.emplace_back("none");
  settings["defect"] = described(word_among(defects), "A bug on purpose.");
  std::vector<std::string> properties = names_of(system.properties);
  std::ranges::copy(common_properties(), std::back_inserter(properties));
  const Json property = word_among(properties);
  const Json actor = map_with({{"steps", steps},
                               {"count", value_of(type_of<std::uint32_t>(), "literal")},
                               {"finally", steps},
                               {"group", value_of(type_of<std::string>(), "literal")},
                               {"background", value_of(type_of<bool>(), "literal")}},
                              {"steps"});
  Json keys;
  keys["with"] = or_name(map_with(settings));
  keys["faults"] = faults_for(system);
  keys["actors"]["additionalProperties"] = any_of({steps, actor});
  keys["define"]["additionalProperties"] = steps;
  keys["setup"] = keys["teardown"] = any_of({steps, of_types({"null"})});
  keys["always"] = keys["expect"] = expect;
  keys["properties"] = any_of({list_of(property), property, Json{{"const", "all"}}});
  keys["expect_failure"] = property;
  Json rules;
  rules["if"]["properties"]["system"]["const"] = system.name;
  rules["if"]["required"] = {"system"};
  rules["then"]["properties"] = keys;
  return rules;
}

Json one_key_of(const std::vector<std::string>& words) {
  Json keys;
  for (const std::string& word : words) keys[word] = Json::object();
  Json map = map_with(keys);
  map.update({{"type", "object"}, {"minProperties", 1}});
  return map;
}

}  // namespace

std::string scenario_schema() {
  std::vector<std::string> tests = names_of(matchers());
  tests.insert(tests.end(), {"calc", "literal"});
  Json definitions{{"name", text_like("\\$")},
                   {"literal", one_key_of({"literal"})},
                   {"drawn", one_key_of(names_of(value_words()))},
                   {"matcher", one_key_of(tests)}};
  Json keys = keys_of(top_level_keys(), "literal");
  keys["system"] = described(word_among(names_of(systems())), keys["system"]["description"]);
  keys["actors"]["type"] = "object";
  keys["tags"].update(
      any_of({list_of(of_types({"string", "number", "boolean"})), of_types({"string"})}));
  keys["cases"].update(any_of({list_of(of_types({"object"})), of_types({"string"})}));
  keys["include"].update(any_of({list_of(of_types({"string"})), of_types({"string"})}));
  keys["define"]["type"] = {"object", "null"};
  Json schema{{"$schema", "http://json-schema.org/draft-07/schema#"}, {"title", "heddle scenario"}};
  schema.update(map_with(keys));
  schema["type"] = "object";
  // What a file includes, or what includes it, may have the rest.
  schema["if"] = any_of({Json{{"required", {"include"}}}, Json{{"required", {"part"}}}});
  schema["else"]["required"] = {"system", "actors"};
  schema["patternProperties"]["^(x-|\\$schema$)"] = Json::object();
  // A system's name might need escaping in a reference, so it gets a number.
  for (const SystemSpec& system : systems()) {
    const std::string id = "system" + std::to_string(schema["allOf"].size() + 1);
    schema["allOf"].push_back(rules_of(system, id, definitions));
  }
  schema["definitions"] = definitions;
  return dump_json(schema, 2) + '\n';
}

}  // namespace heddle::detail
