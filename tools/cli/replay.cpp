#include <fmt/format.h>

#include <filesystem>

#include "check/settings.hpp"
#include "cli/program.hpp"
#include "cli/selection.hpp"
#include "exec/protocol.hpp"
#include "interpreter/run_scenario.hpp"
#include "record/record.hpp"
#include "supervision/debugger.hpp"

namespace heddle::detail {
namespace {

Investigation replay_in_program(const Trace& trace, const std::string& path,
                                const Arguments& arguments) {
  if (!arguments.with.empty()) throw InputError(path + ": --with is for a scenario's trace");
  std::vector<std::string> command = arguments.program;
  if (command.empty()) command = {trace.origin.program};
  if (command.size() == 1) std::ranges::copy(trace.origin.arguments, std::back_inserter(command));
  Variables variables{{"HEDDLE_REPLAY", path}, {"HEDDLE_NEAR", arguments.near ? "1" : ""}};
  if (trace.origin.kind == "exec") {
    require_plain(command[0]);
    variables[exec_variable] = arguments.command;
  }
  // A debugger follows this process, and not its children.
  if (!environment("HEDDLE_BREAK_AT").empty()) exec_program(command, variables);
  return supervise([&] { exec_program(command, variables); }, limits_of(arguments, trace),
                   fmt::format("{} ran no check called \"{}\"", command[0], trace.origin.name));
}

/// Returns only under a debugger.
void enter_debugger(const Arguments& arguments) {
  if (arguments.paths.size() != 1 || arguments.near)
    throw InputError("a breakpoint needs just one trace, and no --near");
  requested_break_step(load_trace(arguments.paths[0]).steps());
  if (is_being_debugged()) return;
  std::vector<std::string> command{
      "gdb", "-q",        "-ex",    "run",
      "-ex", "backtrace", "--args", std::filesystem::read_symlink("/proc/self/exe")};
  std::ranges::move(own_arguments(), std::back_inserter(command));
  exec_program(command, {});
}

}  // namespace

int replay_command(const Arguments& arguments) {
  if (arguments.break_at) setenv("HEDDLE_BREAK_AT", arguments.break_at->c_str(), 1);
  if (!environment("HEDDLE_BREAK_AT").empty()) enter_debugger(arguments);
  Results results(arguments);
  for (const std::string& path : arguments.paths) {
    attempt(results, [&] {
      const Trace trace = load_trace(path, Reading::without_events);
      if (trace.origin.kind != "scenario")
        return results.investigate([&] { return replay_in_program(trace, path, arguments); });
      if (!arguments.program.empty())
        throw InputError(path + ": a scenario's trace needs no program");
      Origin origin = trace.origin;
      origin.with = merge_overrides(origin.with, arguments.with);
      const std::optional<Scenario> scenario = load_scenario(origin, results);
      if (!scenario) return;
      const auto work = [&](SupervisorLink* supervisor) {
        return Investigation{
            replay_scenario(*scenario, trace, path, arguments.near, arguments.command, supervisor),
            {}};
      };
      results.investigate([&] { return isolate(work, limits_of(arguments, trace)); });
    });
  }
  return results.finish();
}

}  // namespace heddle::detail
