#include <unistd.h>

#include <filesystem>
#include <sstream>

#include "check/settings.hpp"
#include "cli/commands.hpp"
#include "cli/program.hpp"
#include "cli/results.hpp"
#include "exec/protocol.hpp"
#include "format/files.hpp"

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

}  // namespace

void require_instrumented(const std::string& program) {
  const std::string content = read_file(find_program(program), UINT32_MAX);
  // A script may start such a program.
  if (!content.starts_with("\177ELF") || content.find(exec_variable) != std::string::npos) return;
  throw InputError(program +
                   " was not built with heddle-cc or heddle-c++, so heddle cannot control it");
}

int exec_command(const Arguments& arguments) {
  if (arguments.program.empty())
    throw InputError("name the program after two dashes: heddle exec -- PROGRAM [ARGS]");
  if (!arguments.with.empty())
    throw InputError(
        "--with sets a scenario's settings; give a program its arguments after its name");
  const Options options = resolve_options({.max_stall = usual_stall}, arguments.search);
  std::map<std::string, std::string> variables{
      {exec_variable, arguments.command},
      {max_stall_variable, std::to_string(options.max_stall.count())},
      // Or every forked run would bind the libraries' functions again.
      {"LD_BIND_NOW", "1"},
      {"HEDDLE_REPLAY", ""},
      {"HEDDLE_SEED", std::to_string(options.seed.value_or(random_seed()))},
      {"HEDDLE_RUNS", std::to_string(options.runs)},
      {"HEDDLE_MAX_STEPS", std::to_string(options.max_steps)},
      {"HEDDLE_STRATEGY", options.strategy},
      {out_variable, options.out},
      {"HEDDLE_REGRESSIONS", options.regressions},
      {"HEDDLE_SUPPRESSIONS", options.suppressions},
      {"HEDDLE_NO_RACES", options.races ? "" : "1"},
      {"HEDDLE_PREEMPTION_BOUND",
       options.preemption_bound ? std::to_string(*options.preemption_bound) : ""}};
  require_instrumented(arguments.program[0]);
  Results results(arguments.format);
  attempt(results, [&] {
    results.add(report_of_program(arguments.program, variables,
                                  "started nothing that was built with heddle-cc"));
  });
  return results.finish();
}

}  // namespace heddle::detail
