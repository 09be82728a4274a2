#include "cli/commands.hpp"
#include "cli/load.hpp"
#include "interpreter/run_scenario.hpp"

namespace heddle::detail {

int replay_command(const Arguments& arguments) {
  Results results(arguments.format);
  for (const std::string& path : arguments.paths) {
    attempt(results, [&] {
      const Trace trace = load_trace(path);
      if (trace.origin.kind != "scenario")
        throw InputError(path + ": only a scenario's trace can be replayed");
      Origin origin = trace.origin;
      origin.with = merge_overrides(origin.with, arguments.with);
      if (const auto scenario = load_scenario(origin, results)) {
        results.add(replay_scenario(*scenario, trace, path, arguments.command));
      }
    });
  }
  return results.finish();
}

}  // namespace heddle::detail
