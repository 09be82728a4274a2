// The commands, apart from the parsing of their arguments.
#pragma once

#include <heddle/check.hpp>
#include <optional>
#include <string>
#include <vector>

#include "format/trace.hpp"

namespace heddle::detail {

/// The flags that steer a search, as typed.
struct SearchFlags {
  std::optional<std::string> seed;
  std::optional<std::string> runs;
  std::optional<std::string> strategy;
  std::optional<std::string> memory;
  std::optional<std::string> max_steps;
  std::optional<std::string> out;
  std::optional<std::string> regressions;
  std::optional<std::string> preemption_bound;
  std::optional<std::string> shrink_runs;
  std::optional<std::string> suppressions;
  std::optional<std::string> max_stall;
  std::optional<std::string> cpus;
  std::optional<std::string> recover;
  std::optional<std::string> disk;
  std::optional<std::string> max_disk;
  std::optional<std::string> duration;
  std::vector<std::string> faults;
  bool no_races = false;
  bool private_files = false;
  bool no_restore = false;
};

/// Which scenarios to take.
struct Filters {
  std::vector<std::string> tags;
  std::vector<std::string> skipped_tags;
  std::vector<std::string> names;
};

/// Those of `test`, and of `sweep --tests`.
struct SuiteFlags {
  std::vector<std::string> filters;
  bool real_files = false;
  bool list = false;
};

struct SweepFlags {
  std::optional<std::string> duration;
  bool tests = false;
  std::string shard = "1/1";
  bool resume = false;
};

struct ShowFlags {
  std::vector<std::string> tasks;
  bool all = false;
};

struct Arguments {
  std::string command;  ///< How this program was called.
  std::vector<std::string> paths;
  std::vector<std::string> with;
  std::string format = "text";
  std::string output;
  std::string junit;
  std::string summary;
  std::string coverage;
  bool explore = false;
  bool near = false;
  bool strict = false;
  std::optional<std::string> break_at;
  std::optional<std::string> files;  ///< Where `replay` writes what recovery found.
  std::optional<std::string> hang_after;
  std::optional<std::string> max_memory;
  std::optional<std::string> jobs;
  std::vector<std::string> program;  ///< What follows `--`.
  SearchFlags search;
  ShowFlags show;
  SweepFlags sweep;
  SuiteFlags suite;
  Filters filters;
};

/// Each gives the exit code, or throws `InputError`.
int run_command(const Arguments& arguments);
int exec_command(const Arguments& arguments);
int test_command(const Arguments& arguments);
int sweep_command(const Arguments& arguments);
int merge_command(const Arguments& arguments);
int replay_command(const Arguments& arguments);
int show_command(const Arguments& arguments);
int list_command(const Arguments& arguments);
int lint_command(const Arguments& arguments);
int new_command(const Arguments& arguments);
int schema_command(const Arguments& arguments);

/// Throws `InputError`, naming the flag.
Clock::duration duration_flag(const std::string& flag, const std::string& text);

/// The value of `--for`, if it was given. Throws `InputError`.
std::optional<Clock::duration> time_budget(const std::optional<std::string>& flag);

/// The value of `--jobs`, or the number of processors. Throws `InputError`.
std::size_t count_workers(const std::optional<std::string>& flag);

/// Whether `--runs` or its variable has been given.
bool has_given_runs(const SearchFlags& flags);

/// `options`, overridden by the environment and then by the flags.
Options resolve_options(Options options, const SearchFlags& flags);

/// `earlier`, overridden by `--with KEY=VALUE`.
Overrides merge_overrides(Overrides earlier, const std::vector<std::string>& with);

}  // namespace heddle::detail
