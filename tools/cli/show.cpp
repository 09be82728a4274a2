#include <fmt/format.h>
#include <fmt/ranges.h>
#include <fnmatch.h>

#include "check/report_text.hpp"
#include "cli/commands.hpp"
#include "cli/results.hpp"
#include "render/html.hpp"
#include "render/perfetto.hpp"
#include "render/text.hpp"
#include "render/words.hpp"

namespace heddle::detail {
namespace {

std::set<std::string> tasks_named(const Trace& trace, const std::vector<std::string>& patterns) {
  std::set<std::string> all;
  for (const TaskLabel& task : trace.tasks) all.insert(task.name);
  std::set<std::string> names;
  for (const std::string& pattern : patterns) {
    const auto matches = [&](const std::string& name) {
      return name == pattern || fnmatch(pattern.c_str(), name.c_str(), 0) == 0;
    };
    if (std::ranges::none_of(all, matches)) {
      throw InputError(fmt::format("--task {}: the trace has no such task; it has {}",
                                   printable(pattern),
                                   printable(fmt::format("{}", fmt::join(all, ", ")))));
    }
    std::ranges::copy_if(all, std::inserter(names, names.end()), matches);
  }
  return names;
}

std::string render(const Trace& trace, const Arguments& arguments) {
  const std::string& format = arguments.format;
  if (format != "text" && !arguments.show.tasks.empty())
    throw InputError("--task is only for --format text");
  if (format == "html")
    return render_html(trace,
                       replay_words("heddle replay ", from_anywhere(arguments.paths[0]), ""));
  if (format == "perfetto") return render_perfetto(trace);
  if (format == "scenario") {
    if (trace.plain_scenario.empty())
      throw InputError("--format scenario is for the trace of a run that used \"explore\"");
    return trace.plain_scenario;
  }
  return title_of(trace.origin) + '\n' +
         render_story(trace, {true, arguments.show.all, tasks_named(trace, arguments.show.tasks)});
}

}  // namespace

int show_command(const Arguments& arguments) {
  deliver(render(load_trace(arguments.paths.front()), arguments), arguments.output);
  return all_held;
}

}  // namespace heddle::detail
