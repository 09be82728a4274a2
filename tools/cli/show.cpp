#include "cli/commands.hpp"
#include "cli/results.hpp"
#include "format/files.hpp"
#include "render/text.hpp"

namespace heddle::detail {

int show_command(const Arguments& arguments) {
  const Trace trace = load_trace(arguments.paths.front());
  const std::string text = title_of(trace.origin) + '\n' + render_story(trace, true);
  if (arguments.output.empty()) {
    print(text);
  } else {
    write_file(arguments.output, text);
  }
  return all_held;
}

}  // namespace heddle::detail
