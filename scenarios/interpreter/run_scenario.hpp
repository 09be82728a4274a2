#pragma once

#include <string>

#include "check/investigate.hpp"
#include "language/scenario.hpp"
#include "supervision/supervised_runner.hpp"

namespace heddle::detail {

/// This executable, as a scenario's trace names it.
std::string scenario_program();

/// What the file asks for, before the environment and the flags have their say.
Options options_of(const Scenario& scenario);

Rules rules_of(const Scenario& scenario, Options options);
SupervisedRunner runner_of(const Scenario& scenario, Rules rules, RunMode mode);

/// `command` is how the user calls this program.
Subject subject_of(const Scenario& scenario, Runner& runner, const std::string& command);

/// With `measures_ranges`, every run reads the observables as it goes, which takes time.
Investigation run_scenario(const Scenario& scenario, const Options& options,
                           const std::string& command, SupervisorLink* supervisor = nullptr,
                           bool measures_ranges = false);

/// For a scenario that says `skip`.
Report skipped_report(const Scenario& scenario);

Report replay_scenario(const Scenario& scenario, const Trace& trace, const std::string& path,
                       bool near, const std::string& command, SupervisorLink* supervisor = nullptr);

}  // namespace heddle::detail
