#include "language/registry.hpp"

#include <fmt/format.h>

#include <set>

#include "format/input_error.hpp"
#include "search/search.hpp"
#include "values/suggest.hpp"

namespace heddle::detail {
namespace {

std::list<SystemSpec>& registered() {
  static std::list<SystemSpec> all;
  return all;
}

void require_distinct(std::string_view what, const std::vector<std::string>& names,
                      const std::vector<std::string>& reserved = {}) {
  std::set<std::string> seen(reserved.begin(), reserved.end());
  for (const std::string& name : names) {
    if (!name.empty() && seen.insert(folded(name)).second) continue;
    throw InputError(fmt::format("{} \"{}\" is registered, but that name is {}", what, name,
                                 name.empty() ? "empty" : "taken"));
  }
}

void validate(const SystemSpec& system) {
  const auto what = [&](std::string_view kind) {
    return fmt::format("system {}: the {}", system.name, kind);
  };
  require_distinct(what("setting"), names_of(system.settings), {"defect"});
  // An operation may have the name of any other step, and then wins over it.
  require_distinct(what("operation"), names_of(system.operations),
                   {"sleep", "at", "signal", "wait", "settle", "expect", "repeat", "try", "one_of",
                    "fail", "cancel"});
  require_distinct(what("observable"), names_of(system.observables),
                   names_of(common_observables()));
  require_distinct(what("property"), names_of(system.properties));
  require_distinct(what("fault"), names_of(faults_of(system)));
  require_distinct(what("defect"), names_of(system.defects), {"none"});
  for (const OperationSpec& operation : system.operations) {
    require_distinct(what("argument"), names_of(operation.arguments), names_of(common_arguments()));
  }
  for (const DefectSpec& defect : system.defects) {
    if (find_named(system.properties, defect.breaks) != nullptr ||
        std::ranges::count(common_properties(), defect.breaks) != 0) {
      continue;
    }
    throw InputError(fmt::format("{} {} breaks \"{}\", which is no property", what("defect"),
                                 defect.name, defect.breaks));
  }
}

}  // namespace

SystemSpec& register_system(std::string name, std::string help) {
  const auto after = std::ranges::find_if(
      registered(), [&](const SystemSpec& other) { return other.name > name; });
  return *registered().insert(after, {std::move(name), std::move(help)});
}

// Registration runs before main, where an exception could not be reported, so it is checked here.
const std::list<SystemSpec>& systems() {
  static std::size_t checked = 0;
  if (checked == registered().size()) return registered();
  require_distinct("the system", names_of(registered()));
  for (const SystemSpec& system : registered()) validate(system);
  checked = registered().size();
  return registered();
}

const SystemSpec& system_named(const std::string& name) {
  if (const SystemSpec* system = find_named(systems(), name)) return *system;
  throw InputError(
      fmt::format("unknown system \"{}\"{}", name, suggestion(name, names_of(systems()))));
}

const std::vector<ParameterSpec>& top_level_keys() {
  const Type count{.kind = Value::Kind::integer, .least = 1};
  static const std::vector<ParameterSpec> all{
      {"name", "The scenario's name; by default the file's.", type_of<std::string>()},
      {"description", "For the reader.", type_of<std::optional<std::string>>()},
      {"tags", "Words by which to select it.", {}},
      {"version", "Of the language.", {.kind = Value::Kind::integer, .least = 1, .most = 1}},
      {"include",
       "Files to merge into this one, which wins. Their setup and teardown are joined.",
       {}},
      {"part", "Whether this file is only for including.", type_of<bool>()},
      {"skip", "Why the scenario is not run.", type_of<std::optional<std::string>>()},
      {"known_bug", "Why it fails for now. A failure is then skipped, and a pass fails.",
       type_of<std::optional<std::string>>()},
      {"system", "What is tested.", type_of<std::string>()},
      {"start", "The date and time at which the clock starts.", type_of<Clock::time_point>()},
      {"with", "The system's settings.", {}},
      {"faults", "Faults that may strike, each with its chance, up_to, until and at_most.", {}},
      {"properties", "Which of the system's properties to check; by default all.", {}},
      {"cases", "A list of maps, or a CSV file. Each row is run, with its columns as $name.", {}},
      {"define", "Named lists of steps, for do.", {}},
      {"setup", "Steps before any actor starts.", {}},
      {"actors", "Each actor's name, with its steps.", {}},
      {"teardown", "Steps after all actors have ended, however they end.", {}},
      {"always", "Observables that must match between all steps.", {}},
      {"expect", "Observables at the end of every run.", {}},
      {"expect_failure", "A property that must be seen to fail.", {}},
      {"runs", "How many runs to try.", count},
      {"strategy",
       "How to search.",
       {.kind = Value::Kind::text, .choices = {strategy_names.begin(), strategy_names.end()}}},
      {"max_steps", "The most steps in one run.", count},
  };
  return all;
}

const std::vector<ParameterSpec>& common_observables() {
  static const std::vector<ParameterSpec> all{
      {"actors",
       "The state of each actor.",
       {.kind = Value::Kind::map,
        .element = {{.kind = Value::Kind::text,
                     .choices = {"running", "blocked", "done", "cancelled", "failed"}}}}},
      {"signals", "The gates that are open, sorted.", type_of<std::vector<std::string>>()},
      {"failures", "The errors of actors in groups.", type_of<std::vector<std::string>>()},
      {"elapsed", "Virtual time since the start.", type_of<Clock::duration>()},
  };
  return all;
}

const std::vector<ParameterSpec>& common_steps() {
  static const std::vector<ParameterSpec> all{
      {"sleep", "Waits for a duration.", type_of<Clock::duration>()},
      {"at", "Waits until a date, the next such time of day, or +OFFSET from the start.",
       type_of<Clock::time_point>()},
      {"signal", "Opens a gate, for good.", type_of<std::string>()},
      {"wait", "Waits until a gate is open.", type_of<std::string>()},
      {"settle", "Waits, with no time passing, until nobody else can go on.", {}},
      {"expect", "Checks observables.", {}},
      {"repeat", "Repeats steps: times, every, until_throws, steps.", {}},
      {"try", "Runs steps, then finally, however they end.", {}},
      {"one_of", "Lets the search pick one list of steps.", {}},
      {"fail", "Throws an error with this text.", type_of<std::string>()},
      {"cancel", "Cancels an actor.", type_of<std::string>()},
      {"eventually",
       "Waits until observables match, and fails if they do not in time: within, expect.",
       {}},
      {"always", "Waits, and checks between all steps that observables match: for, expect.", {}},
      {"never", "Waits, and checks between all steps that they do not match: for, expect.", {}},
      {"let", "Draws or works out values once, each for use as $NAME.", {}},
      {"if", "Picks steps by whether observables match: expect, then, else.", {}},
      {"do", "Runs the steps of a define: its name, or name and with.", {}},
      {"explore", "Makes calls and pauses that the search picks: times, only, except.", {}},
      {"attempt",
       "Runs steps as explore does: an error, or a call that stays blocked, is no failure.",
       {}},
      {"partition",
       "Cuts nodes apart: one from the others, a list of sides, or one way with from and to.",
       {}},
      {"heal", "Ends all partitions.", {}},
      {"crash", "Cuts a node's power. It stays down until restart.", type_of<std::string>()},
      {"kill", "Ends a node's process, so its disk loses nothing. It stays down until restart.",
       type_of<std::string>()},
      {"restart", "Starts a node again, and first crashes it if it is up.", type_of<std::string>()},
      {"pause", "Holds a node still, and does not wait: node, for.", {}},
  };
  return all;
}

const std::vector<ParameterSpec>& common_arguments() {
  static const std::vector<ParameterSpec> all{
      {"returns", "What the operation must return.", {}},
      {"throws", "Part of the error that it must throw.", type_of<std::string>()},
      {"may_throw", "Part of an error that it is allowed to throw.", type_of<std::string>()},
      {"save", "A name under which to keep the result, for use as $NAME.", type_of<std::string>()},
  };
  return all;
}

const std::vector<ParameterSpec>& value_words() {
  static const std::vector<ParameterSpec> all{
      {"between", "A number, duration or time that the search draws from [LOW, HIGH].", {}},
      {"one_of", "One of a list of values, which the search picks.", {}},
      {"calc", "A sum, with + - * / and brackets, over numbers, durations and times.", {}},
      {"literal", "A value just as it is written.", {}},
  };
  return all;
}

const std::vector<ParameterSpec>& matchers() {
  static const std::vector<ParameterSpec> all{
      {"at_least", "This or more.", {}},
      {"at_most", "This or less.", {}},
      {"between", "From LOW to HIGH, as [LOW, HIGH].", {}},
      {"one_of", "Any one of a list.", {}},
      {"not", "Anything that does not match this.", {}},
      {"contains", "A list with this item, a map with this key, or text with this in it.", {}},
      {"length", "A list, map or text whose length matches this.", {}},
      {"matches", "Text that this regular expression matches as a whole.", {}},
      {"any_order", "A list of just these items, in any order.", {}},
      {"in_order", "A list with these items in this order, perhaps with others between.", {}},
      {"exactly", "A map with these keys and no others.", {}},
  };
  return all;
}

std::vector<FaultSpec> faults_of(const SystemSpec& system) {
  std::vector<FaultSpec> faults = system.faults;
  faults.push_back({"cancel", "An actor is cancelled as it waits, or is about to."});
  faults.push_back({"stall", "A task is held up, by default for up to 100ms."});
  return faults;
}

const std::vector<std::string>& common_properties() {
  static const std::vector<std::string> all{"expect",    "exception", "deadlock",  "step_limit",
                                            "task_leak", "misuse",    "data_race", "use_after_free",
                                            "assert",    "crash",     "hang"};
  return all;
}

}  // namespace heddle::detail
