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

/// Why `fault` may be misspelt; "" if the code asked about it.
std::string spelling_hint(const std::string& fault, const ReachCounts& reach) {
  if (reach.faults.contains(fault) || fault == "cancel" || fault == "stall") return "";
  std::vector<std::string> asked;
  for (const auto& entry : reach.faults) asked.push_back('"' + entry.first + '"');
  if (asked.empty()) return ": no code asked about it";
  return fmt::format(": no code asked about it, only about {}", fmt::join(asked, ", "));
}

}  // namespace

void add_warnings(std::vector<Warning>& warnings, std::span<const Warning> more) {
  const auto identity = [](const Warning& warning) {
    return std::tie(warning.kind, warning.name, warning.message);
  };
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

std::vector<std::string> named_faults(const Rules& rules) {
  std::vector<std::string> names;
  for (const Fault& fault : rules.faults) {
    if (fault.name != "*" && fault.chance != 0.0 && fault.at_most != 0U)
      names.push_back(fault.name);
  }
  return names;
}

std::vector<Warning> reach_warnings(const std::string& subject, std::span<const std::string> faults,
                                    const RunCounts& counts) {
  const std::string where = fmt::format("in {} of {}", counted(counts.runs, "run"), subject);
  std::vector<Warning> warnings;
  for (const std::string& fault : faults) {
    const auto struck = counts.reach.faults.find(fault);
    if (struck != counts.reach.faults.end() && struck->second != 0) continue;
    warnings.push_back({"never_struck", fault,
                        fmt::format("the fault \"{}\" never struck {}{}.", fault, where,
                                    spelling_hint(fault, counts.reach))});
  }
  for (const auto& [situation, runs] : counts.situations) {
    if (runs != 0) continue;
    warnings.push_back({"never_reached", situation,
                        fmt::format("the situation \"{}\" was never met {}.", situation, where)});
  }
  return warnings;
}

std::string exhaustive_assumptions(const Rules& rules) {
  const std::string weak = "weak memory stays within the limits that the manual gives";
  if (simulates_threads()) {
    return (rules.weak_atomics == WeakAtomics::none ? "atomics are sequentially consistent"
                                                    : weak) +
           ", and uninstrumented libraries share nothing between threads";
  }
  return "tasks share data only through heddle's primitives or under its locks: std::atomic and "
         "plain data are unseen without heddle_instrument" +
         (rules.weak_atomics == WeakAtomics::none ? "" : "; " + weak);
}

}  // namespace heddle::detail
