#include "check/warnings.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cerrno>
#include <tuple>

#include "check/settings.hpp"
#include "check/thread_mode.hpp"
#include "record/linked_files.hpp"
#include "render/words.hpp"

namespace heddle::detail {
namespace {

/// A static library leaves no name of its own in the program, so the warning names its files.
std::vector<Warning> static_library_warnings() {
  constexpr std::size_t most_names = 5;
  const std::set<std::string> files = uninstrumented_linked_files();
  if (files.empty()) return {};
  std::vector<std::string> names(files.begin(), files.end());
  if (names.size() > most_names) {
    names.resize(most_names);
    names.emplace_back("...");
  }
  const std::string program = program_invocation_short_name;
  return {{"uninstrumented", program,
           fmt::format("{} is linked with {} that heddle-cc or heddle-c++ did not compile ({}), so "
                       "heddle sees none of the memory accesses or atomics there.",
                       program, counted(files.size(), "file"), fmt::join(names, ", "))}};
}

}  // namespace

void add_warnings(std::vector<Warning>& warnings, std::span<const Warning> more) {
  const auto identity = [](const Warning& warning) { return std::tie(warning.kind, warning.name); };
  for (const Warning& warning : more) {
    const auto place = std::ranges::lower_bound(warnings, identity(warning), {}, identity);
    if (place == warnings.end() || identity(*place) != identity(warning))
      warnings.insert(place, warning);
  }
}

std::string warning_lines(std::span<const Warning> warnings, const std::string& indent) {
  std::string lines;
  for (const Warning& warning : warnings) {
    lines += fmt::format("{}warning: {}: {}\n", indent, printable(warning.kind),
                         printable(warning.message));
  }
  return lines;
}

std::string strict_reason(std::span<const Warning> warnings) {
  return fmt::format("nothing failed, but the search is strict and has {}",
                     counted(warnings.size(), "warning"));
}

bool environment_is_strict() { return !environment("HEDDLE_STRICT").empty(); }

std::vector<Warning> instrumentation_warnings(const Origin& origin) {
  const bool whole_program = origin.kind == "exec";
  std::vector<Warning> warnings;
  for (const std::string& name : uninstrumented_parts(whole_program)) {
    warnings.push_back(
        {"uninstrumented", name,
         fmt::format("{} is not instrumented, so heddle sees none of its memory accesses or "
                     "atomics. To cover it, compile it with {}.",
                     name,
                     whole_program ? "heddle-cc or heddle-c++" : "heddle_instrument(TARGET)")});
  }
  if (whole_program) {
    static const std::vector<Warning> linked = static_library_warnings();
    add_warnings(warnings, linked);
  }
  return warnings;
}

std::string exhaustive_assumptions() {
  if (simulates_threads())
    return "atomics are sequentially consistent, and uninstrumented libraries share nothing "
           "between threads";
  return "tasks share data only through heddle's primitives or under its locks: std::atomic and "
         "plain data are unseen without heddle_instrument";
}

}  // namespace heddle::detail
