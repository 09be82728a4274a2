// A libFuzzer target for the readers of scenarios, tables and traces. tools/fuzz/run starts it.
#include <fmt/format.h>

#include <boost/crc.hpp>

#include "format/encoding.hpp"
#include "format/input_error.hpp"
#include "language/scenario_file.hpp"
#include "render/text.hpp"

namespace heddle::detail {
namespace {

/// What follows this in an input is the scenario's CSV table.
constexpr std::string_view table_mark = "\n#table\n";

void read_scenario(std::string_view input) {
  const std::size_t mark = std::min(input.find(table_mark), input.size());
  const auto read_table = [&](const std::string& path) {
    return decode_text(std::string(input.substr(std::min(mark + table_mark.size(), input.size()))),
                       path);
  };
  Diagnostics diagnostics;
  const ScenarioFile file({.kind = "scenario",
                           .name = "",
                           .file = "s.yaml",
                           .text = decode_text(std::string(input.substr(0, mark)), "s.yaml")},
                          read_table, diagnostics);
  // A file is either usable, only for including, or has an error to show.
  if (file.titles().empty() != (diagnostics.failed() || file.is_part())) std::abort();
  if (diagnostics.failed() && diagnostics.render().empty()) std::abort();
  if (file.titles().empty()) return;
  // What a trace would keep of a case must compile too.
  if (!compile_scenario(file.scenario(file.titles().size() - 1).origin, diagnostics)) std::abort();
}

/// With the checksum that it needs, which no mutation would ever get right.
std::string sealed(std::string_view trace) {
  trace = trace.substr(0, trace.find("{\"end\""));
  boost::crc_32_type checksum;
  for (const char byte : trace) {
    if (byte != '\n') checksum.process_byte(static_cast<unsigned char>(byte));
  }
  return fmt::format("{}\n{{\"end\":true,\"crc32\":{}}}\n", trace, checksum.checksum());
}

void read_trace(std::string_view input) {
  const Trace trace = parse_trace(input.ends_with('\n') ? sealed(input) : std::string(input), "t");
  render_story(trace, {.whole = true});
  render_story(trace, {});
  Diagnostics diagnostics;
  if (trace.origin.kind == "scenario") compile_scenario(trace.origin, diagnostics);
}

}  // namespace
}  // namespace heddle::detail

extern "C" int LLVMFuzzerTestOneInput(const char* bytes, std::size_t size) {
  using namespace heddle::detail;
  const std::string_view input(bytes, size);
  try {
    input.starts_with("{\"heddle_") ? read_trace(input) : read_scenario(input);
  } catch (const InputError&) {
    // A refusal is a right answer.
  }
  return 0;
}
