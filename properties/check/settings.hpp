#pragma once

#include <cstdint>
#include <heddle/check.hpp>
#include <string>
#include <string_view>

#include "kernel/outcome.hpp"

namespace heddle::detail {

// How the command hands some flags to a program. Unlike HEDDLE_OUT, the first may be empty.
inline constexpr const char* out_variable = "HEDDLE_OUT_FLAG";
inline constexpr const char* max_stall_variable = "HEDDLE_MAX_STALL_NS";
inline constexpr const char* time_budget_variable = "HEDDLE_FOR_NS";
/// The text of `--recover` after a space, so that it is never empty.
inline constexpr const char* recover_variable = "HEDDLE_RECOVER_FLAG";

/// Throws `InputError`, naming `what`, unless `text` is a number of processors.
std::uint32_t parse_cpus(std::string_view text, std::string_view what);

inline constexpr auto memory_models = std::to_array<std::string_view>({"weak", "sc"});

/// The runs of a search that only its time limits.
inline constexpr std::uint64_t unlimited_runs = UINT64_MAX;

inline constexpr Clock::duration usual_stall = std::chrono::milliseconds(100);

/// A whole number of at least `least`. Throws `InputError`, naming `what`.
std::uint64_t parse_count(std::string_view text, std::string_view what, std::uint64_t least);

/// The value of an environment variable; "" if it is not set.
std::string environment(const char* name);

/// Overrides `options` with the `HEDDLE_` variables that are set. Throws `InputError`.
void apply_environment(Options& options);

/// Throws `InputError` if the options would check nothing or name what does not exist.
void validate(const Options& options);

/// Throws `InputError` if the suppressions cannot be read.
Rules rules_of(const Options& options);

/// Splits the text of `--recover` at spaces outside quotes. Throws `InputError`.
std::vector<std::string> split_arguments(const std::string& text);
/// Throws `InputError`, naming `what`.
DiskModel parse_disk_model(std::string_view text, std::string_view what);

std::uint64_t random_seed();

/// Turns on the faults of plain programs in `list`, which is as `--faults` takes it. Throws
/// `InputError`, naming `what`.
void apply_fault_list(Options& options, std::string_view list, std::string_view what);

}  // namespace heddle::detail
