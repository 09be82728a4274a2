#include "check/report_text.hpp"
#include "cli/commands.hpp"
#include "cli/results.hpp"
#include "render/html.hpp"
#include "render/perfetto.hpp"
#include "render/text.hpp"

namespace heddle::detail {
namespace {

std::string render(const Trace& trace, const Arguments& arguments) {
  const std::string& format = arguments.format;
  if (format == "html")
    return render_html(trace,
                       replay_words("heddle replay ", from_anywhere(arguments.paths[0]), ""));
  if (format == "perfetto") return render_perfetto(trace);
  if (format == "scenario") {
    if (trace.plain_scenario.empty())
      throw InputError("--format scenario is for the trace of a run that used \"explore\"");
    return trace.plain_scenario;
  }
  return title_of(trace.origin) + '\n' + render_story(trace, true);
}

}  // namespace

int show_command(const Arguments& arguments) {
  deliver(render(load_trace(arguments.paths.front()), arguments), arguments.output);
  return all_held;
}

}  // namespace heddle::detail
