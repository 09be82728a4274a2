#include <fmt/format.h>
#include <unistd.h>

#include <filesystem>

#include "check/report_text.hpp"
#include "check/settings.hpp"
#include "cli/gdb.hpp"
#include "cli/program.hpp"
#include "cli/selection.hpp"
#include "exec/protocol.hpp"
#include "format/files.hpp"
#include "interpreter/run_scenario.hpp"
#include "record/record.hpp"
#include "render/words.hpp"
#include "supervision/debugger.hpp"

namespace heddle::detail {
namespace {

/// Set for a binary that another has started to replay a scenario's trace.
constexpr const char* handed_over_variable = "HEDDLE_REPLAY_HANDED_OVER";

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

/// Whether a scenario's trace is for another binary than this one. A user's own binary replays what
/// it can, since whoever calls it has probably rebuilt or moved it.
bool is_for_other_binary(const Origin& origin) {
  const std::string own = scenario_program();
  if (origin.program.empty() || origin.program == own) return false;
  Diagnostics ignored;
  return own == shipped_program || !compile_scenario(origin, ignored);
}

Investigation replay_in_other_binary(const Trace& trace, const std::string& path,
                                     const Arguments& arguments) {
  if (arguments.program.size() > 1)
    throw InputError(path + ": for a scenario's trace, give only the binary after --");
  const std::string& binary =
      arguments.program.empty() ? trace.origin.program : arguments.program[0];
  if (binary.find('/') != std::string::npos && access(binary.c_str(), X_OK) != 0) {
    throw InputError(fmt::format(
        "{}: its system is in {}, which cannot be run: {}\nBuild that again, or name the binary "
        "that "
        "has the system now: {} replay {} -- BINARY",
        path, binary, std::generic_category().message(errno), arguments.command, shell_word(path)));
  }
  if (!could_hold(binary, handed_over_variable)) {
    throw InputError(
        fmt::format("{}: {} is not linked with heddle::main of this release", path, binary));
  }
  std::vector<std::string> command{binary, "replay", path.starts_with('-') ? "./" + path : path};
  if (arguments.near) command.emplace_back("--near");
  for (const std::string& setting : arguments.with) command.push_back("--with=" + setting);
  const auto start = [&] { exec_program(command, {{handed_over_variable, "1"}}); };
  if (!environment("HEDDLE_BREAK_AT").empty()) start();
  return supervise({start, limits_of(arguments, trace), binary + " did not replay " + path});
}

void replay_scenario_trace(const Trace& trace, const std::string& path, const Arguments& arguments,
                           Results& results) {
  const bool was_handed_over = !environment(handed_over_variable).empty();
  if (!was_handed_over && (!arguments.program.empty() || is_for_other_binary(trace.origin)))
    return results.investigate([&] { return replay_in_other_binary(trace, path, arguments); });
  Origin origin = trace.origin;
  origin.with = merge_overrides(origin.with, arguments.with);
  const std::optional<Scenario> scenario = load_scenario(origin, results);
  if (!scenario) return;
  const auto work = [&](SupervisorLink* supervisor) {
    return Investigation{
        replay_scenario(*scenario, trace, path, arguments.near, arguments.command, supervisor), {}};
  };
  // The command that has started this binary supervises it, and prints the result.
  if (SupervisorLink* supervisor = was_handed_over ? SupervisorLink::find() : nullptr)
    send_report(supervisor, work(supervisor));
  results.investigate([&] { return isolate(work, limits_of(arguments, trace)); });
}

/// Returns only under a debugger.
void enter_debugger(const Arguments& arguments) {
  if (arguments.paths.size() != 1 || arguments.near)
    throw InputError("a breakpoint needs just one trace, and no --near");
  requested_break_step(load_trace(arguments.paths[0], Reading::without_events).steps());
  if (!is_being_debugged()) restart_in_gdb();
}

/// The traces that `path` stands for. Throws `InputError` if there are none.
std::vector<std::string> traces_at(const std::string& path) {
  if (std::error_code error; !std::filesystem::is_directory(path, error)) return {path};
  if (access(path.c_str(), R_OK | X_OK) != 0)
    throw InputError(path + ": cannot read it: " + std::generic_category().message(errno));
  const std::set<std::filesystem::path> files = files_with_extension(path, ".trace");
  if (files.empty())
    throw InputError(path + ": there is no .trace file in this folder or below it");
  return {files.begin(), files.end()};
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

int replay_all(Arguments arguments) {
  Results results(arguments);
  for (const std::string& path : std::exchange(arguments.paths, {}))
    attempt(results,
            [&] { std::ranges::move(traces_at(path), std::back_inserter(arguments.paths)); });
  if (arguments.paths.empty()) return results.finish();
  if (arguments.files) check_folder_for_files(arguments, *arguments.files);
  if (arguments.break_at) setenv("HEDDLE_BREAK_AT", arguments.break_at->c_str(), 1);
  if (!environment("HEDDLE_BREAK_AT").empty()) enter_debugger(arguments);
  for (const std::string& path : arguments.paths) {
    attempt(results, [&] {
      const Trace trace = load_trace(path, Reading::without_events);
      if (trace.origin.kind == "scenario")
        return replay_scenario_trace(trace, path, arguments, results);
      results.investigate([&] { return replay_in_program(trace, path, arguments); });
    });
  }
  return results.finish();
}

}  // namespace

int replay_command(const Arguments& arguments) { return replay_all(arguments); }

}  // namespace heddle::detail
