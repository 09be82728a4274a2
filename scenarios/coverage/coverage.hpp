// Adds up what the cases of a command reached.
#pragma once

#include <heddle/check.hpp>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "coverage/coverage_map.hpp"
#include "coverage/summary.hpp"
#include "search/run_counts.hpp"

namespace heddle::detail {

class Coverage {
 public:
  /// The map may still grow.
  explicit Coverage(const CoverageMap& map) : map_(map) {}

  /// Counts the runs of case `index`.
  void add(std::size_t index, const RunCounts& counts);
  /// For a case whose search passed and went to its end: what it could have reached, and the
  /// `faults` that it names, get a warning unless some case of its file reached them.
  void require_reach(std::size_t index, const RunCounts& counts,
                     const std::vector<std::string>& faults);

  [[nodiscard]] CoverageSummary summary() const;
  [[nodiscard]] std::vector<Warning> warnings() const;

 private:
  struct Required {
    std::set<std::size_t> layouts;
    std::set<std::string> faults;
    std::set<std::string> situations;
  };

  [[nodiscard]] std::vector<Warning> warnings_of(const std::string& file,
                                                 const Required& required) const;

  const CoverageMap& map_;
  std::map<std::size_t, RunCounts> counts_;   ///< By layout.
  std::map<std::string, Required> required_;  ///< By file.
};

}  // namespace heddle::detail
