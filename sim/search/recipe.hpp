// Runs that can be made again, and varied.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "runner/request.hpp"

namespace heddle::detail {

/// All that it takes to make a sampled run, or a variation of one.
struct Recipe {
  /// A request that points into this, and asks for the features.
  [[nodiscard]] SampledRun request() const;

  SampledRun base;
  std::shared_ptr<const Profile> profile;
  std::optional<RunChanges> changes{};
  std::uint32_t first_new = 0;  ///< Before this position it repeats an earlier run.
};

/// A run that has been made.
class KeptRun {
 public:
  KeptRun(const Recipe& recipe, const Outcome& outcome);

  /// A run that has other values or faults before `position`, or goes on in another way from there
  /// or from a little earlier.
  [[nodiscard]] Recipe vary(std::uint32_t position, Rng& rng) const;
  [[nodiscard]] std::size_t bytes() const;

 private:
  struct Made {
    KeptChoice choice;
    std::uint64_t bound;
    std::uint32_t position;
  };

  [[nodiscard]] std::span<const Made> made_before(std::uint32_t position) const;
  static void mutate(std::span<const Made> made, Recipe& recipe, Rng& rng);

  SampledRun base_;
  std::shared_ptr<const Profile> profile_;
  std::vector<BranchPoint> branches_;
  std::vector<Made> made_;
  std::uint32_t length_;  ///< In choices.
};

}  // namespace heddle::detail
