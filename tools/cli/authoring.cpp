// The commands that help to write scenarios.
#include <fmt/format.h>

#include "authoring/schema.hpp"
#include "authoring/starter.hpp"
#include "cli/selection.hpp"
#include "render/words.hpp"

namespace heddle::detail {

int lint_command(const Arguments& arguments) {
  Results results(arguments);
  const std::size_t sound = select_scenarios(arguments, results, Purpose::lint).size();
  if (sound != 0 || !results.has_errors())
    print(fmt::format("no errors in {}\n", counted(sound, "scenario")));
  return results.has_errors() ? bad_input : all_held;
}

int new_command(const Arguments& arguments) {
  const SystemSpec& system = system_named(arguments.paths.front());
  if (std::error_code error; std::filesystem::is_regular_file(arguments.output, error))
    throw InputError(arguments.output + ": the file is there already; choose another name");
  deliver(arguments.explore ? exploring_starter(system) : starter_scenario(system),
          arguments.output);
  return all_held;
}

int schema_command(const Arguments& arguments) {
  deliver(scenario_schema(), arguments.output);
  return all_held;
}

}  // namespace heddle::detail
