#include "cli/commands.hpp"
#include "cli/results.hpp"
#include "render/text.hpp"

namespace heddle::detail {

int show_command(const Arguments& arguments) {
  const Trace trace = load_trace(arguments.paths.front());
  deliver(title_of(trace.origin) + '\n' + render_story(trace, true), arguments.output);
  return all_held;
}

}  // namespace heddle::detail
