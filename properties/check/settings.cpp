#include "check/settings.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sys/prctl.h>

#include <algorithm>
#include <atomic>
#include <boost/tokenizer.hpp>
#include <charconv>
#include <cmath>
#include <cstdlib>
#include <filesystem>
#include <random>

#include "check/suppressions.hpp"
#include "check/thread_mode.hpp"
#include "format/input_error.hpp"
#include "render/words.hpp"
#include "search/search.hpp"

namespace heddle::detail {
namespace {

/// Whether Linux has syscall user dispatch. To ask turns it off, so the answer is kept.
bool can_trap_system_calls() {
  constexpr int set_user_dispatch = 59;
  static constinit std::atomic<int> answer{0};
  if (answer == 0) answer = prctl(set_user_dispatch, 0, 0, 0, 0) == 0 ? 1 : -1;
  return answer == 1;
}

/// "5%", as what a clock gains or loses in a second.
Clock::duration parse_drift(std::string_view text, std::string_view what) {
  double percent = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), percent);
  if (error != std::errc{} || std::string_view(end, text.data() + text.size()) != "%" ||
      std::isnan(percent) || percent <= 0 || percent > 90)
    throw InputError(fmt::format(
        "{}: clock_drift takes a rate of up to 90%, as in clock_drift=5%, not \"{}\"", what, text));
  return std::chrono::round<Clock::duration>(std::chrono::duration<double>(percent / 100));
}

WeakAtomics weak_atomics_of(const Options& options) {
  if (options.memory == "weak") return WeakAtomics::all;
  return options.memory.empty() && simulates_threads() ? WeakAtomics::instrumented
                                                       : WeakAtomics::none;
}

}  // namespace

std::uint64_t parse_count(std::string_view text, std::string_view what, std::uint64_t least) {
  std::uint64_t value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc{} || end != text.data() + text.size() || value < least) {
    throw InputError(fmt::format("{} must be a whole number from {} to {}, not \"{}\"", what, least,
                                 UINT64_MAX, text));
  }
  return value;
}

std::uint32_t parse_cpus(std::string_view text, std::string_view what) {
  const std::uint64_t count = parse_count(text, what, 1);
  if (count > most_cpus) throw InputError(fmt::format("{} must be {} or less", what, most_cpus));
  return static_cast<std::uint32_t>(count);
}

std::string environment(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

void apply_fault_list(Options& options, std::string_view list, std::string_view what) {
  constexpr auto known = std::to_array<std::string_view>(
      {"none", "stall", "net_delay", "short_io", "small_buffer", "reset", "refuse", "partition",
       "eintr", "disk_full", "io_error", "clock_jump", "clock_drift", "restart", "pause"});
  for (std::size_t begin = 0, end = 0; begin <= list.size(); begin = end + 1) {
    end = std::min(list.find(',', begin), list.size());
    const std::string_view item = trimmed(list.substr(begin, end - begin));
    Fault fault{std::string(item.substr(0, item.find('=')))};
    if (std::ranges::count(known, fault.name) == 0)
      throw InputError(fmt::format("{}: there is no fault \"{}\"; choose from {}", what, fault.name,
                                   fmt::join(known, ", ")));
    if (fault.name == "none") {
      options.faults.clear();
      options.max_stall = {};
      continue;
    }
    options.private_files |=
        simulates_threads() && (fault.name == "disk_full" || fault.name == "io_error");
    if (fault.name == "clock_drift" && fault.name.size() < item.size()) {
      fault.up_to = parse_drift(item.substr(fault.name.size() + 1), what);
    } else if (fault.name.size() < item.size()) {
      fault.at_most = parse_count(item.substr(fault.name.size() + 1),
                                  fmt::format("{}: the most strikes of {}", what, fault.name), 0);
    }
    std::erase_if(options.faults, [&](const Fault& other) { return other.name == fault.name; });
    options.faults.push_back(std::move(fault));
  }
}

void apply_environment(Options& options) {
  const auto count = [](const char* name, std::uint64_t least, auto& target) {
    if (const std::string text = environment(name); !text.empty()) {
      target = parse_count(text, name, least);
    }
  };
  const auto word = [](const char* name, std::string& target) {
    if (std::string text = environment(name); !text.empty()) target = std::move(text);
  };
  count("HEDDLE_SEED", 0, options.seed);
  count("HEDDLE_RUNS", 1, options.runs);
  count("HEDDLE_MAX_STEPS", 1, options.max_steps);
  word("HEDDLE_STRATEGY", options.strategy);
  word("HEDDLE_MEMORY", options.memory);
  word("HEDDLE_OUT", options.out);
  if (const char* out = std::getenv(out_variable)) options.out = out;
  if (const std::string faults = environment("HEDDLE_FAULTS"); !faults.empty())
    apply_fault_list(options, faults, "HEDDLE_FAULTS");
  if (const std::string stall = environment(max_stall_variable); !stall.empty()) {
    options.max_stall = Clock::duration(parse_count(stall, max_stall_variable, 0));
    for (Fault& fault : options.faults) {
      if (fault.name == "stall" && !fault.up_to) fault.up_to = options.max_stall;
    }
  }
  if (const std::string budget = environment(time_budget_variable); !budget.empty())
    options.time_budget = Clock::duration(parse_count(budget, time_budget_variable, 0));
  word("HEDDLE_SUPPRESSIONS", options.suppressions);
  if (!environment("HEDDLE_NO_RACES").empty()) options.races = false;
  if (!environment("HEDDLE_PRIVATE_FILES").empty()) options.private_files = true;
  count("HEDDLE_MAX_DISK", 1, options.max_disk);
  word("HEDDLE_REGRESSIONS", options.regressions);
  count("HEDDLE_SHRINK_RUNS", 0, options.shrink_runs);
  count("HEDDLE_PREEMPTION_BOUND", 0, options.preemption_bound);
  if (const std::string cpus = environment("HEDDLE_CPUS"); !cpus.empty())
    options.cpus = parse_cpus(cpus, "HEDDLE_CPUS");
}

void validate(const Options& options) {
  if (options.runs == 0) throw InputError("runs is 0, which would check nothing");
  if (options.max_stall.count() < 0) throw InputError("max_stall is negative");
  for (const Fault& fault : options.faults) {
    const double chance = fault.chance.value_or(0);
    if (std::isnan(chance) || chance < 0 || chance > 1)
      throw InputError(fmt::format("the chance of the fault {} must be from 0 to 1", fault.name));
    if (std::min(fault.up_to.value_or(usual_stall), fault.until.value_or(usual_stall)).count() < 0)
      throw InputError(fmt::format("the fault {} has a negative duration", fault.name));
  }
  parse_cpus(std::to_string(options.cpus), "cpus");
  if (options.max_disk == 0 || options.max_disk > most_disk)
    throw InputError(fmt::format("the limit of the disk must be from 1 to {} MiB", most_disk));
  if (options.max_steps == 0) throw InputError("max_steps is 0, which would check nothing");
  if (std::error_code error;
      !options.regressions.empty() && !std::filesystem::is_directory(options.regressions, error)) {
    throw InputError(options.regressions + ": the regressions folder does not exist");
  }
  if (!options.memory.empty() && std::ranges::count(memory_models, options.memory) == 0) {
    throw InputError(fmt::format("there is no memory model \"{}\"; choose from {}", options.memory,
                                 fmt::join(memory_models, ", ")));
  }
  if (std::ranges::find(strategy_names, options.strategy) == strategy_names.end()) {
    throw InputError(fmt::format("there is no strategy \"{}\"; choose from {}", options.strategy,
                                 fmt::join(strategy_names, ", ")));
  }
}

Rules rules_of(const Options& options) {
  if (options.private_files && !simulates_threads())
    throw InputError("private files need code that is built with heddle_instrument or heddle-cc");
  if (options.private_files && !can_trap_system_calls())
    throw InputError("private files need Linux 5.11 or later, to catch system calls");
  Clock::duration max_stall = options.max_stall;
  const auto stall = std::ranges::find(options.faults, "stall", &Fault::name);
  if (stall != options.faults.end()) max_stall = stall->up_to.value_or(usual_stall);
  return {.max_steps = options.max_steps,
          .stack_size = options.stack_size,
          .spurious_wakeups = options.spurious_wakeups,
          .max_stall = max_stall.count(),
          .faults = options.faults,
          .weak_atomics = weak_atomics_of(options),
          .races = options.races,
          .suppressions = read_suppressions(options.suppressions),
          .work_takes_time = simulates_threads(),
          .simulates_io = simulates_threads() && can_trap_system_calls(),
          .cpus = simulates_threads() ? options.cpus : 0,
          .private_disk = options.private_files ? options.max_disk : 0};
}

std::vector<std::string> split_arguments(const std::string& text) {
  std::vector<std::string> words;
  try {
    const boost::tokenizer<boost::escaped_list_separator<char>> tokens(
        text, boost::escaped_list_separator<char>("\\", " \t", "'\""));
    std::copy_if(tokens.begin(), tokens.end(), std::back_inserter(words),
                 [](const std::string& word) { return !word.empty(); });
  } catch (const boost::escaped_list_error&) {
    throw InputError("--recover: a backslash must stand before a space, a quote or a backslash");
  }
  return words;
}

DiskModel parse_disk_model(std::string_view text, std::string_view what) {
  const auto* name = std::ranges::find(disk_model_names, text);
  if (name == disk_model_names.end())
    throw InputError(fmt::format("{}: there is no model \"{}\"; choose from {}", what, text,
                                 fmt::join(disk_model_names, ", ")));
  return static_cast<DiskModel>(name - disk_model_names.begin());
}

// Short enough to type.
std::uint64_t random_seed() { return std::random_device()(); }

}  // namespace heddle::detail
