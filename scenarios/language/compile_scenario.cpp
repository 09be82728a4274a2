#include "language/compile_scenario.hpp"

#include <fmt/format.h>

#include <filesystem>

#include "language/compile_faults.hpp"
#include "language/fields.hpp"
#include "language/step_compiler.hpp"
#include "values/coerce.hpp"
#include "values/suggest.hpp"

namespace heddle::detail {
namespace {

constexpr std::int64_t max_actors = 100'000;

const Type positive_type{.kind = Value::Kind::integer, .least = 1};

/// Reads the top-level keys of a scenario, and hands faults and steps to their own compilers.
class ScenarioCompiler {
 public:
  ScenarioCompiler(const Case* row, Diagnostics& diagnostics)
      : diagnostics_(diagnostics), names_(row, diagnostics) {}
  Scenario compile(const Node& root, const Origin& origin);

 private:
  void read_header(const Fields& fields);
  std::string read_reason(const Fields& fields, std::string_view key);
  void read_steps(const Node& root, const Fields& fields);
  void read_system(const Node& root, const Node* name);
  void read_settings(const Node* with, const Overrides& overrides);
  void apply_setting(const std::string& name, const Node& value);
  void read_properties(const Fields& fields);
  void read_actors(const Node& root, const Node* actors, StepCompiler& steps);
  Actor read_actor(const Node::Entry& entry, StepCompiler& steps);

  Diagnostics& diagnostics_;
  Scenario scenario_;
  NameChecker names_;
  ConstantReader constants_{scenario_.rules.start, names_, diagnostics_};
  const DefectSpec* defect_ = nullptr;
};

Scenario ScenarioCompiler::compile(const Node& root, const Origin& origin) {
  scenario_.origin = origin;
  scenario_.origin.name = std::filesystem::path(origin.file).stem();
  if (root.is_blank()) {
    diagnostics_.error(root.at, "the file is empty; a scenario needs \"system\" and \"actors\"");
    return {};
  }
  if (!require_map(root, "\"system\", \"actors\" and other keys", diagnostics_)) return {};
  const Fields fields(root, names_of(top_level_keys()), "key", diagnostics_);
  read_header(fields);
  read_system(root, fields["system"]);
  if (scenario_.system == nullptr) return {};
  read_settings(fields["with"], origin.with);
  if (const auto& validate = scenario_.system->validate; validate && !diagnostics_.failed()) {
    if (std::string why = validate(scenario_.settings.get()); !why.empty()) {
      for (const auto& [key, value] : origin.with)
        why += fmt::format("; --with sets {}={}", key, value);
      diagnostics_.error(fields[fields["with"] != nullptr ? "with" : "system"]->at, std::move(why));
    }
  }
  if (const Node* faults = fields["faults"])
    scenario_.rules.faults = compile_faults(*faults, *scenario_.system, constants_, diagnostics_);
  read_properties(fields);
  read_steps(root, fields);
  return std::move(scenario_);
}

void ScenarioCompiler::read_steps(const Node& root, const Fields& fields) {
  StepCompiler steps(*scenario_.system, fields["define"], constants_, names_, diagnostics_);
  scenario_.setup.body.steps = steps.read_task_steps(fields["setup"]);
  read_actors(root, fields["actors"], steps);
  scenario_.teardown.body.steps = steps.read_task_steps(fields["teardown"]);
  const auto read_checks = [&](std::string_view key) {
    const Node* map = fields[key];
    return map != nullptr && !map->is_blank() ? steps.calls().read_checks(*map, key)
                                              : Expectations{};
  };
  scenario_.invariants = read_checks("always");
  scenario_.final_expectations = read_checks("expect");
  scenario_.expects_failures = steps.calls().expects_failures();
  steps.check_unused_definitions(*root.at.source);
  scenario_.points = steps.points();
  names_.check(scenario_.actors);
}

/// Nothing, or "no", is no reason: a column of `cases` can then mark some rows only.
std::string ScenarioCompiler::read_reason(const Fields& fields, std::string_view key) {
  const Node* node = fields[key];
  const auto reason = node != nullptr
                          ? constants_.read(*node, type_of<std::optional<std::string>>())
                          : std::nullopt;
  if (!reason || reason->kind() == Value::Kind::null) return "";
  const std::optional<bool> marked = read_boolean(reason->text());
  if (marked) return *marked ? "no reason is given" : "";
  return reason->text();
}

void ScenarioCompiler::read_header(const Fields& fields) {
  const auto read = [&](std::string_view key, const Type& type) {
    return fields[key] != nullptr ? constants_.read(*fields[key], type) : std::nullopt;
  };
  if (const auto name = read("name", text_type)) scenario_.origin.name = name->text();
  read("description", type_of<std::optional<std::string>>());
  if (const auto version = read("version", positive_type); version && version->integer() != 1) {
    diagnostics_.error(fields["version"]->at,
                       fmt::format("this scenario has version {}, and heddle {} reads version 1",
                                   version->text(), release));
  }
  if (fields["tags"] != nullptr) {
    for (const Node& word : words_of(*fields["tags"])) {
      if (const auto tag = constants_.read_setting(word, text_type))
        scenario_.tags.push_back(tag->text());
    }
  }
  scenario_.skip = read_reason(fields, "skip");
  scenario_.known_bug = read_reason(fields, "known_bug");
  if (const auto start = read("start", type_of<Clock::time_point>())) {
    scenario_.rules.start = start->integer();
    if (read_time(fields["start"]->text).kind != WrittenTime::Kind::date) {
      diagnostics_.error(fields["start"]->at,
                         "\"start\" needs a date, such as 2026-10-15T22:00:00Z");
    }
  }
  if (const auto runs = read("runs", positive_type)) scenario_.runs = runs->integer();
  if (const auto steps = read("max_steps", positive_type)) {
    scenario_.rules.max_steps = static_cast<std::uint64_t>(steps->integer());
  }
  const Type& strategy_type = find_named(top_level_keys(), "strategy")->type;
  if (const auto strategy = read("strategy", strategy_type)) scenario_.strategy = strategy->text();
}

void ScenarioCompiler::read_system(const Node& root, const Node* name) {
  if (name == nullptr) {
    diagnostics_.error(root.at, "\"system\" is missing" + suggestion("", names_of(systems())));
  } else if (constants_.read(*name, text_type)) {
    scenario_.system = find_named(systems(), name->text);
    if (scenario_.system != nullptr) return;
    diagnostics_.error(name->at, fmt::format("unknown system \"{}\"{}", name->text,
                                             suggestion(name->text, names_of(systems()))));
  }
}

void ScenarioCompiler::read_settings(const Node* with, const Overrides& overrides) {
  scenario_.settings = scenario_.system->make_settings();
  std::vector<std::string> known = names_of(scenario_.system->settings);
  known.emplace_back("defect");
  const auto apply = [&](const Node& map) {
    const Fields fields(map, known, "setting", diagnostics_);
    for (const std::string& name : known) {
      if (const Node* value = fields[name]) apply_setting(name, *value);
    }
  };
  if (with != nullptr && !with->is_blank() && require_map(*with, "settings", diagnostics_))
    apply(*with);
  for (const auto& [key, text] : overrides) {
    const Source source{fmt::format("{}: --with {}={}", scenario_.origin.file, key, text), text};
    std::optional<Node> value = read_yaml(source, diagnostics_);
    if (!value) continue;
    value->at.line = 0;
    apply({.kind = Node::Kind::map, .entries = {{{.at = value->at, .text = key}, *value}}});
  }
  if (defect_ != nullptr) defect_->apply(scenario_.settings.get());
}

void ScenarioCompiler::apply_setting(const std::string& name, const Node& value) {
  const SystemSpec& system = *scenario_.system;
  if (const SettingSpec* spec = find_named(system.settings, name)) {
    if (const auto given = constants_.read_setting(value, spec->type))
      spec->set(scenario_.settings.get(), *given);
    return;
  }
  const auto defect = constants_.read(value, type_of<std::optional<std::string>>());
  defect_ = find_named(system.defects, value.text);
  if (!defect || defect_ != nullptr || defect->kind() == Value::Kind::null ||
      folded(value.text) == "none")
    return;
  diagnostics_.error(value.at,
                     fmt::format("system {} has no defect \"{}\"{}", system.name, value.text,
                                 suggestion(value.text, names_of(system.defects))));
}

void ScenarioCompiler::read_properties(const Fields& fields) {
  const std::vector<std::string> own = names_of(scenario_.system->properties);
  Type property_type{.kind = Value::Kind::text, .choices = own};
  std::ranges::copy(common_properties(), std::back_inserter(property_type.choices));
  std::vector<std::string>& muted = scenario_.rules.muted;

  if (const Node* chosen = fields["properties"];
      chosen != nullptr && !chosen->is_blank() && folded(chosen->text) != "all") {
    muted = own;
    for (const Node& word : words_of(*chosen)) {
      if (const auto name = constants_.read(word, property_type)) std::erase(muted, name->text());
    }
  }
  const Node* expected = fields["expect_failure"];
  if (const auto name =
          expected != nullptr ? constants_.read(*expected, property_type) : std::nullopt) {
    scenario_.expect_failure = name->text();
    if (!scenario_.known_bug.empty())
      diagnostics_.error(expected->at,
                         "\"expect_failure\" cannot go with \"known_bug\"; keep one of them");
    if (std::ranges::count(muted, name->text()) != 0) {
      diagnostics_.error(expected->at,
                         "this property cannot fail, because \"properties\" leaves it out");
    }
  }
}

void ScenarioCompiler::read_actors(const Node& root, const Node* actors, StepCompiler& steps) {
  if (actors == nullptr) {
    diagnostics_.error(root.at, "\"actors\" is missing");
    return;
  }
  if (!require_map(*actors, "actors, each a name with its steps", diagnostics_)) return;
  std::set<std::string> names;
  for (const Node::Entry& entry : actors->entries) {
    const Actor& actor = scenario_.actors.emplace_back(read_actor(entry, steps));
    for (const std::string& name : actor.instances) {
      if (names.insert(name).second) continue;
      diagnostics_.error(entry.key.at, fmt::format("there are two actors called \"{}\"", name));
    }
    if (std::ssize(names) > max_actors) {
      diagnostics_.error(entry.key.at,
                         fmt::format("this is over the limit of {} actors", max_actors));
      return;
    }
  }
  const auto works = [](const Actor& actor) {
    return !actor.background && !actor.instances.empty() &&
           !(actor.body.steps.empty() && actor.body.finally.empty());
  };
  if (!diagnostics_.failed() && std::ranges::none_of(scenario_.actors, works)) {
    diagnostics_.error(actors->at,
                       "there is nothing to run: no actor outside the background has a step");
  }
}

Actor ScenarioCompiler::read_actor(const Node::Entry& entry, StepCompiler& steps) {
  Node name = entry.key;
  constants_.resolve_dollars(name);
  Actor actor{.name = name.text, .instances = {name.text}};
  if (actor.name.empty()) diagnostics_.error(entry.key.at, "an actor needs a name");
  if (entry.value.is_map()) {
    const Fields fields(entry.value, {"steps", "count", "finally", "group", "background"},
                        "key of an actor", diagnostics_);
    const auto read = [&](std::string_view key, const Type& type) {
      return fields[key] != nullptr ? constants_.read_setting(*fields[key], type) : std::nullopt;
    };
    actor.body = steps.read_actor_body(fields, entry.value);
    if (const auto group = read("group", text_type)) actor.group = group->text();
    if (const auto background = read("background", type_of<bool>()))
      actor.background = background->integer() != 0;
    if (const auto count =
            read("count", {.kind = Value::Kind::integer, .least = 0, .most = max_actors})) {
      actor.instances.clear();
      for (std::int64_t number = 1; number <= count->integer(); ++number) {
        actor.instances.push_back(fmt::format("{}.{}", actor.name, number));
      }
    }
  } else {
    actor.body.steps = steps.read_task_steps(&entry.value);
  }
  return actor;
}

}  // namespace

Scenario compile_document(const Node& root, const Origin& origin, const Case* row,
                          Diagnostics& diagnostics) {
  return ScenarioCompiler(row, diagnostics).compile(root, origin);
}

}  // namespace heddle::detail
