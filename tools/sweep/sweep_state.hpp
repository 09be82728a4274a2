// All that one shard of a sweep is to do and has done. docs/sweeps.md describes its file.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "coverage/coverage_map.hpp"
#include "sweep/batch_layout.hpp"
#include "sweep/messages.hpp"

namespace heddle::detail {

struct CaseState {
  CaseInfo info;
  Tally tally{};
  bool hinted = false;  ///< Saved failures have been tried.
  /// The shard's own batches of the case count from 0. Those below `next` are done, but for the
  /// stretches in `open`, which map a first batch to a length.
  std::uint64_t next = 0;
  std::map<std::uint64_t, std::uint64_t> open{};
  double seconds = 0;  ///< Of workers' time.
};

struct SkippedCase {
  std::string name;
  std::string title;
  std::string reason;
};

struct SweepState {
  std::string release;
  std::uint64_t seed = 0;
  std::uint64_t shard = 1;
  std::uint64_t shards = 1;
  std::uint64_t runs = 0;  ///< 0 if not given.
  double duration = 0;     ///< In seconds; 0 if not given.
  double elapsed = 0;
  bool of_program = false;  ///< As opposed to scenarios.
  std::vector<CaseState> cases;
  std::vector<SkippedCase> skipped;
  /// Of `cases`, and then of `skipped`. Has none in the sweep of a program, or in one that release
  /// 0.1.0 saved.
  CoverageMap coverage;
  /// Whether `auto` learns. In a sweep that release 0.1.0 began, it does not.
  bool learns = false;

  [[nodiscard]] Learning learning_of(std::size_t index) const;
  [[nodiscard]] BatchLayout layout_of(std::size_t index) const;
  [[nodiscard]] std::uint64_t run_limit(std::size_t index) const;
  [[nodiscard]] std::uint64_t own_batches(std::size_t index) const {
    return layout_of(index).own_batches();
  }
  [[nodiscard]] bool is_finished(std::size_t index) const;

  /// "results.sweep", or "shard-2-of-4.sweep".
  [[nodiscard]] std::string file_name() const;
};

/// What keeps two states from being parts of one sweep; "" if nothing.
std::string mismatch(const SweepState& one, const SweepState& other);

/// Equal for two states just if they have no mismatch.
std::string identity_of(const SweepState& state);

/// Throws `InputError`.
void save_sweep(const SweepState& state, const std::filesystem::path& path);
/// Throws `InputError`.
SweepState load_sweep(const std::filesystem::path& path);

}  // namespace heddle::detail
