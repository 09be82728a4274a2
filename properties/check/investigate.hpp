// From a program to a report: search, record, save. Every front door comes through here.
#pragma once

#include <heddle/check.hpp>
#include <string>

#include "format/trace.hpp"
#include "search/runner.hpp"

namespace heddle::detail {

struct Subject {
  Runner& runner;
  Origin origin;
  /// The words that replay a trace of it: those before the trace's path, and those after.
  std::string replay_prefix;
  std::string replay_suffix{};
};

struct Investigation {
  Report report;
  std::string save_error;  ///< Why a failure's trace could not be saved.
};

Investigation investigate(const Subject& subject, const Options& options);

/// Runs `trace`, read from `path`, again. A run that does not fit it is inconclusive.
Report replay(const Subject& subject, const Trace& trace, const std::string& path);

}  // namespace heddle::detail
