#include "cli/program.hpp"

#include <poll.h>
#include <unistd.h>

#include <filesystem>
#include <sstream>

#include "check/report_json.hpp"
#include "check/settings.hpp"
#include "check/supervisor.hpp"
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

}  // namespace

Patience patience_of(const Arguments& arguments) {
  Patience patience;
  if (arguments.hang_after)
    patience.hang_after = duration_flag("--hang-after", *arguments.hang_after);
  if (patience.hang_after < 10 * Child::tick)
    throw InputError("--hang-after must be 200ms or more");
  if (arguments.max_memory)
    patience.most_mebibytes = parse_count(*arguments.max_memory, "--max-memory, in MiB,", 64);
  return patience;
}

Investigation supervise(const std::function<void()>& work, const Patience& patience, bool precise,
                        const std::string& silence) {
  Child child(patience);
  child.forget_deaths(precise);
  while (true) {
    child.start(work);
    do {
      pollfd news{child.descriptor(), POLLIN, 0};
      poll(&news, 1, Child::tick.count());
      if (const std::optional<std::string> line = child.receive()) return receive_report(*line);
    } while (!child.inspect());
    const Child::Fate fate = child.bury();
    if (fate == Child::Fate::try_again) continue;
    if (fate == Child::Fate::ended && !silence.empty() &&
        !child.epitaph().starts_with("was killed"))
      throw InputError(silence);
    throw InputError("the process under test " + child.epitaph() + ", and no run could be blamed");
  }
}

Investigation isolate(const std::function<Investigation()>& work, const Patience& patience,
                      bool precise) {
  if (is_being_debugged()) return work();
  const auto answer = [&] {
    if (is_supervised()) send_report(work());
  };
  return supervise(answer, patience, precise, "");
}

bool could_hold(const std::string& program, const char* mark) {
  const std::string content = read_file(find_program(program), UINT32_MAX);
  return !content.starts_with("\177ELF") || content.find(mark) != std::string::npos;
}

bool could_be_plain(const std::string& program) { return could_hold(program, exec_variable); }

void require_plain(const std::string& program) {
  if (could_be_plain(program)) return;
  throw InputError(program +
                   " was not built with heddle-cc or heddle-c++, so heddle cannot control it");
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
                                   {"HEDDLE_STRATEGY", flags.strategy},
                                   {"HEDDLE_REGRESSIONS", flags.regressions},
                                   {"HEDDLE_SUPPRESSIONS", flags.suppressions},
                                   {"HEDDLE_PREEMPTION_BOUND", flags.preemption_bound}}) {
    if (flag) variables[name] = *flag;
  }
  if (flags.no_races) variables["HEDDLE_NO_RACES"] = "1";
  if (flags.max_stall) variables[max_stall_variable] = std::to_string(options.max_stall.count());
  return variables;
}

}  // namespace heddle::detail
