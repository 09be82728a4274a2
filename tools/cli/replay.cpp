#include <fmt/format.h>
#include <unistd.h>

#include <filesystem>

#include "check/report_text.hpp"
#include "check/settings.hpp"
#include "cli/program.hpp"
#include "cli/selection.hpp"
#include "exec/protocol.hpp"
#include "interpreter/run_scenario.hpp"
#include "record/record.hpp"
#include "supervision/debugger.hpp"

namespace heddle::detail {
namespace {

/// The folder to go to for a replay; "" to stay. Arguments that are given now mean this folder.
std::string folder_for_replay(const Origin& origin, const Arguments& arguments) {
  std::error_code error;
  if (arguments.program.size() > 1 || !std::filesystem::is_directory(origin.folder, error) ||
      access(origin.folder.c_str(), X_OK) != 0 ||
      std::filesystem::equivalent(origin.folder, ".", error))
    return "";
  return origin.folder;
}

/// The name by which the recorded program was started, if that still leads to it from `folder`. A
/// program may look at its name, or for files beside it.
std::string name_for_replay(const Origin& origin, const std::filesystem::path& folder) {
  std::error_code error;
  const bool leads_there =
      origin.called_as.find('/') != std::string::npos &&
      std::filesystem::equivalent(folder / origin.called_as, origin.program, error);
  return leads_there ? origin.called_as : origin.program;
}

Investigation replay_in_program(const Trace& trace, const std::string& path,
                                const Arguments& arguments) {
  if (!arguments.with.empty()) throw InputError(path + ": --with is for a scenario's trace");
  const Origin& origin = trace.origin;
  const std::string folder = folder_for_replay(origin, arguments);
  std::vector<std::string> command = arguments.program;
  if (origin.kind == "exec") require_plain(command.empty() ? origin.program : command[0]);
  if (command.empty()) {
    command = {name_for_replay(origin, folder)};
  } else if (!folder.empty() && command[0].find('/') != std::string::npos) {
    command[0] = from_anywhere(command[0]);
  }
  if (command.size() == 1) std::ranges::copy(origin.arguments, std::back_inserter(command));

  Variables variables{{"HEDDLE_REPLAY", folder.empty() ? path : from_anywhere(path)},
                      {"HEDDLE_NEAR", arguments.near ? "1" : ""}};
  if (origin.kind == "exec") variables[exec_variable] = command_from_anywhere();
  if (origin.kind == "exec") variables[cpus_at_start_variable] = std::to_string(trace.rules.cpus);
  variables[files_variable] = arguments.files ? from_anywhere(*arguments.files) : "";
  if (!folder.empty()) variables["PWD"] = folder;
  const auto start = [&] {
    if (!folder.empty()) std::filesystem::current_path(folder);
    exec_program(command, variables);
  };
  // A debugger follows this process, and not its children.
  if (!environment("HEDDLE_BREAK_AT").empty()) start();
  return supervise({start, limits_of(arguments, trace),
                    fmt::format("{} ran no check called \"{}\"", command[0], origin.name)});
}

/// Returns only under a debugger.
void enter_debugger(const Arguments& arguments) {
  if (arguments.paths.size() != 1 || arguments.near)
    throw InputError("a breakpoint needs just one trace, and no --near");
  requested_break_step(load_trace(arguments.paths[0]).steps());
  if (is_being_debugged()) return;
  std::vector<std::string> command{"gdb",    "-q",
                                   "-ex",    "handle SIGSYS nostop noprint pass",
                                   "-ex",    "run",
                                   "-ex",    "backtrace",
                                   "--args", std::filesystem::read_symlink("/proc/self/exe")};
  std::ranges::move(own_arguments(), std::back_inserter(command));
  exec_program(command, {});
}

void check_folder_for_files(const Arguments& arguments, const std::string& folder) {
  if (arguments.paths.size() != 1 || arguments.near)
    throw InputError("--files needs just one trace, and no --near");
  if (!load_trace(arguments.paths[0], Reading::without_events).rules.recover)
    throw InputError(arguments.paths[0] + ": --files is for a trace that was found with --recover");
  std::error_code error;
  if (folder.empty() ||
      (std::filesystem::exists(folder, error) &&
       !(std::filesystem::is_directory(folder, error) && std::filesystem::is_empty(folder, error))))
    throw InputError(folder + ": --files needs a folder that is new or empty");
}

}  // namespace

int replay_command(const Arguments& arguments) {
  if (arguments.files) check_folder_for_files(arguments, *arguments.files);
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
