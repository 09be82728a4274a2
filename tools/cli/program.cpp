#include "cli/program.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include <cstring>
#include <filesystem>
#include <sstream>

#include "check/saved_traces.hpp"
#include "check/settings.hpp"
#include "check/warnings.hpp"
#include "exec/protocol.hpp"
#include "format/files.hpp"
#include "format/input_error.hpp"

namespace heddle::detail {
namespace {

std::string find_program(const std::string& name) {
  if (name.find('/') != std::string::npos) return name;
  std::istringstream folders(environment("PATH"));
  for (std::string folder; std::getline(folders, folder, ':');) {
    if (std::string path = std::filesystem::path(folder) / name; access(path.c_str(), X_OK) == 0)
      return path;
  }
  throw InputError(
      name + ": there is no such program on the PATH; for one in this folder, write ./" + name);
}

/// The latest is kept, since a command asks several things of one program.
const std::string& content_of(const std::string& program) {
  static std::pair<std::string, std::string> latest;
  if (latest.first != program || program.empty())
    latest = {program, read_file(find_program(program), UINT32_MAX)};
  return latest.second;
}

}  // namespace

ProcessLimits limits_of(const Arguments& arguments) {
  ProcessLimits limits;
  if (arguments.hang_after)
    limits.hang_after = duration_flag("--hang-after", *arguments.hang_after);
  if (limits.hang_after < 10 * ProcessMonitor::interval)
    throw InputError("--hang-after must be 200ms or more");
  if (arguments.max_memory)
    limits.most_mebibytes = parse_count(*arguments.max_memory, "--max-memory, in MiB,", 64);
  limits.time_is_default = !arguments.hang_after;
  limits.memory_is_default = !arguments.max_memory;
  return limits;
}

ProcessLimits limits_of(Arguments arguments, const Trace& trace) {
  // The message is the one place where a trace, of any release, has the limit that it broke.
  const auto limit_between = [&](std::string_view before, std::string_view after) {
    std::optional<std::string> limit;
    const std::size_t end = trace.message.rfind(after);
    const std::size_t begin = trace.message.rfind(before, end);
    if (end == std::string::npos || begin == std::string::npos) return limit;
    limit = trace.message.substr(begin + before.size(), end - begin - before.size());
    std::erase(*limit, ' ');
    return limit;
  };
  if (!arguments.hang_after && trace.property == "hang")
    arguments.hang_after = limit_between(" for ", " without reaching a scheduling point");
  if (!arguments.max_memory && trace.property == "crash")
    arguments.max_memory = limit_between("ran out of memory, at ", " MiB; if it needs more");
  return limits_of(arguments);
}

bool is_binary(const std::string& program) { return content_of(program).starts_with("\177ELF"); }

bool could_hold(const std::string& program, const char* mark) {
  const std::string& content = content_of(program);
  return !is_binary(program) ||
         memmem(content.data(), content.size(), mark, std::strlen(mark)) != nullptr;
}

std::string name_of_command(const std::vector<std::string>& command) {
  std::string name = std::filesystem::path(command[0]).filename();
  for (const std::string& word : std::span(command).subspan(1)) (name += ' ') += word;
  return name;
}

void require_plain(const std::string& program) {
  if (could_hold(program, exec_variable)) return;
  throw InputError(program +
                   " was not built with heddle-cc, heddle-c++ or heddle_discover_tests, so heddle "
                   "cannot control it");
}

Variables variables_for_program(const Arguments& arguments) {
  if (!arguments.with.empty())
    throw InputError(
        "--with sets a scenario's settings; give a program its arguments after its name");
  const SearchFlags& flags = arguments.search;
  const Options options = resolve_options({}, flags);
  Variables variables{{exec_variable, arguments.command},
                      // Or every forked run would bind the libraries' functions again.
                      {"LD_BIND_NOW", "1"},
                      {"HEDDLE_REPLAY", ""},
                      {"HEDDLE_SEED", std::to_string(options.seed.value_or(random_seed()))},
                      {out_variable, options.out}};
  // Only those that were given, since a check has options of its own.
  for (const auto& [name, flag] : {std::pair{"HEDDLE_RUNS", flags.runs},
                                   {"HEDDLE_MAX_STEPS", flags.max_steps},
                                   {"HEDDLE_SHRINK_RUNS", flags.shrink_runs},
                                   {"HEDDLE_CPUS", flags.cpus},
                                   {"HEDDLE_DISK", flags.disk},
                                   {"HEDDLE_MAX_DISK", flags.max_disk},
                                   {"HEDDLE_STRATEGY", flags.strategy},
                                   {"HEDDLE_MEMORY", flags.memory},
                                   {"HEDDLE_REGRESSIONS", flags.regressions},
                                   {"HEDDLE_SUPPRESSIONS", flags.suppressions},
                                   {"HEDDLE_PREEMPTION_BOUND", flags.preemption_bound}}) {
    if (flag) variables[name] = *flag;
  }
  variables[cpus_at_start_variable] = std::to_string(options.cpus);
  if (!flags.faults.empty()) {
    const std::string earlier = environment("HEDDLE_FAULTS");
    variables["HEDDLE_FAULTS"] =
        fmt::format("{}{}{}", earlier, earlier.empty() ? "" : ",", fmt::join(flags.faults, ","));
  }
  if (flags.disk) parse_disk_model(*flags.disk, "--disk");
  // It would not know of the flag, and pass with atomics that are not weak.
  if (options.memory == "weak" && !could_hold(arguments.program[0], "HEDDLE_MEMORY"))
    throw InputError(arguments.program[0] +
                     ": for --memory weak, build it with this release of heddle");
  if (flags.private_files || flags.recover) {
    // It would not know of the flag, and change the real files.
    if (!could_hold(arguments.program[0], "HEDDLE_PRIVATE_FILES"))
      throw InputError(arguments.program[0] +
                       " has no private files, unless it is built with this release of heddle");
    variables["HEDDLE_PRIVATE_FILES"] = "1";
  }
  if (flags.recover) split_arguments(*flags.recover);
  variables[recover_variable] = flags.recover ? ' ' + *flags.recover : "";
  if (options.time_budget) {
    // It would not know of the flag, and never end.
    if (!could_hold(arguments.program[0], time_budget_variable))
      throw InputError(arguments.program[0] + ": for --for, build it with this release of heddle");
    variables[time_budget_variable] = std::to_string(options.time_budget->count());
    variables["HEDDLE_RUNS"] = std::to_string(options.runs);
  }
  if (flags.no_restore) variables[no_restore_variable] = "1";
  if (flags.no_races) variables["HEDDLE_NO_RACES"] = "1";
  if (flags.max_stall) variables[max_stall_variable] = std::to_string(options.max_stall.count());
  return variables;
}

std::vector<Warning> unmatched_program_traces(const Arguments& arguments,
                                              const std::set<std::string>& cases) {
  const std::string folder = resolve_options({}, arguments.search).regressions;
  std::vector<Warning> warnings;
  if (folder.empty()) return warnings;
  const std::vector<std::string> its_arguments(arguments.program.begin() + 1,
                                               arguments.program.end());
  const auto accounted_for = [&](const Origin& saved) {
    return cases.contains(saved.name) ||
           is_for_another_command(saved, arguments.program[0], its_arguments);
  };
  for (const char* kind : {"check", "exec"})
    add_warnings(warnings, unmatched_trace_warnings(folder, kind, accounted_for));
  return warnings;
}

}  // namespace heddle::detail
