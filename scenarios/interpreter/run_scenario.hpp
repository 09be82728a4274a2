#pragma once

#include <string>

#include "check/investigate.hpp"
#include "language/scenario.hpp"

namespace heddle::detail {

/// What the file asks for, before the environment and the flags have their say.
Options options_of(const Scenario& scenario);

Rules rules_of(const Scenario& scenario, Options options);
BodyRunner runner_of(const Scenario& scenario, Rules rules);

/// `command` is how the user calls this program.
Investigation run_scenario(const Scenario& scenario, const Options& options,
                           const std::string& command);

Report replay_scenario(const Scenario& scenario, const Trace& trace, const std::string& path,
                       bool near, const std::string& command);

}  // namespace heddle::detail
