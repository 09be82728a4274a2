// From the paths and filters of a command line to the scenarios that they mean.
#pragma once

#include <memory>
#include <vector>

#include "cli/commands.hpp"
#include "cli/results.hpp"
#include "language/scenario_file.hpp"

namespace heddle::detail {

struct Selected {
  std::shared_ptr<const ScenarioFile> file;
  std::size_t index;

  [[nodiscard]] Scenario scenario() const { return file->scenario(index); }
};

enum class Purpose : std::uint8_t { run, lint };

/// Reads every file, and prints what is wrong with each. Errors count against `results`, and so
/// does a filter that leaves nothing.
std::vector<Selected> select_scenarios(const Arguments& arguments, Results& results,
                                       Purpose purpose = Purpose::run);

/// Compiles the scenario that a trace holds. Its errors go to `results`.
std::optional<Scenario> load_scenario(const Origin& origin, Results& results);

}  // namespace heddle::detail
