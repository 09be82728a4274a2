// What the numbers in the `ReachCounts` of some scenarios stand for. A sweep stores it, so that its
// shards can be merged where neither the files nor the systems are at hand.
#pragma once

#include <map>
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <vector>

#include "language/scenario.hpp"

namespace heddle::detail {

struct CoverageMap {
  struct Measure {
    std::string name;
    Value::Kind kind = Value::Kind::null;
    std::vector<std::string> choices{};  ///< Of an enum.
    friend bool operator==(const Measure&, const Measure&) = default;
  };
  /// The cases of one file mostly share one.
  struct Layout {
    std::string file;
    std::string system;
    std::vector<std::string> operations{};
    std::vector<std::string> faults{};  ///< All that the system has.
    std::vector<Measure> measures{};
    std::vector<Point> points{};
    friend bool operator==(const Layout&, const Layout&) = default;
  };

  /// Adds the next case.
  void add(const Scenario& scenario);

  std::vector<Layout> layouts;
  std::vector<std::size_t> cases;            ///< The layout of each.
  std::map<std::string, std::string> texts;  ///< Of each file, by its path.
};

void to_json(nlohmann::json&, const CoverageMap&);
void from_json(const nlohmann::json&, CoverageMap&);

}  // namespace heddle::detail
