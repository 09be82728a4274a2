#pragma once

#include "check/investigate.hpp"
#include "record/symbolizer.hpp"
#include "sweep/messages.hpp"

namespace heddle::detail {

/// Makes a job's runs, going on after failures, and shrinks those that are better than the known.
Answer do_job(const Job& job, const Subject& subject, const Options& options,
              Symbolizer& symbolizer);

}  // namespace heddle::detail
