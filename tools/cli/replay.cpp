#include "cli/commands.hpp"
#include "cli/program.hpp"
#include "cli/selection.hpp"
#include "exec/protocol.hpp"
#include "interpreter/run_scenario.hpp"

namespace heddle::detail {

namespace {

Report replay_in_program(const Trace& trace, const std::string& path, const Arguments& arguments) {
  if (!arguments.with.empty()) throw InputError(path + ": --with is for a scenario's trace");
  std::vector<std::string> command = arguments.program;
  if (command.empty()) command = {trace.origin.program};
  if (command.size() == 1) std::ranges::copy(trace.origin.arguments, std::back_inserter(command));
  std::map<std::string, std::string> variables{{"HEDDLE_REPLAY", path},
                                               {"HEDDLE_NEAR", arguments.near ? "1" : ""}};
  if (trace.origin.kind == "exec") {
    require_instrumented(command[0]);
    variables[exec_variable] = arguments.command;
  }
  return report_of_program(command, variables, "ran no check called \"" + trace.origin.name + '"');
}

}  // namespace

int replay_command(const Arguments& arguments) {
  Results results(arguments.format);
  for (const std::string& path : arguments.paths) {
    attempt(results, [&] {
      const Trace trace = load_trace(path);
      if (trace.origin.kind != "scenario") {
        results.add(replay_in_program(trace, path, arguments));
        return;
      }
      if (!arguments.program.empty())
        throw InputError(path + ": a scenario's trace needs no program");
      Origin origin = trace.origin;
      origin.with = merge_overrides(origin.with, arguments.with);
      if (const auto scenario = load_scenario(origin, results)) {
        results.add(replay_scenario(*scenario, trace, path, arguments.near, arguments.command));
      }
    });
  }
  return results.finish();
}

}  // namespace heddle::detail
