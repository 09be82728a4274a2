// What a set of scenarios reached, ready to be shown. Each count is of the runs that reached the
// thing, so 0 means never.
#pragma once

#include <cstdint>
#include <heddle/value.hpp>
#include <optional>
#include <string>
#include <vector>

#include "language/scenario.hpp"

namespace heddle::detail {

struct NamedCount {
  std::string name;
  std::uint64_t runs = 0;
};

struct OperationCoverage {
  std::string name;
  std::uint64_t runs = 0;
  std::vector<NamedCount> errors{};  ///< By their text.
};

struct ObservableCoverage {
  struct Range {
    Value least;
    Value most;
  };
  std::string name;
  /// The range is that of its length, as it is text, a list or a map.
  bool by_length = false;
  std::optional<Range> range{};  ///< Empty if it never had a value.
};

struct SystemCoverage {
  std::string name;
  std::uint64_t runs = 0;
  std::vector<OperationCoverage> operations{};
  std::vector<NamedCount> faults{};
  std::vector<NamedCount> situations{};  ///< Those that `sometimes` names.
  std::vector<ObservableCoverage> observables{};
};

struct PointCoverage {
  Point point;
  std::uint64_t runs = 0;
};

struct FileCoverage {
  std::string path;
  std::string text;
  std::vector<PointCoverage> points{};  ///< By line and column.
};

struct CoverageSummary {
  std::vector<SystemCoverage> systems;
  std::vector<FileCoverage> files;
};

}  // namespace heddle::detail
