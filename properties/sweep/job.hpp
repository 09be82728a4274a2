#pragma once

#include "check/investigate.hpp"
#include "record/symbolizer.hpp"
#include "search/corpus.hpp"
#include "sweep/messages.hpp"

namespace heddle::detail {

/// What a worker keeps from one job of a case to the next.
struct Learnt {
  Corpus corpus;
  ExtraSteps extra_steps;
  std::uint64_t next_batch = 0;  ///< The one after the last that it has learnt from.
};

/// Makes a job's runs, going on after failures, and shrinks those that are better than the known.
Answer do_job(const Job& job, const Subject& subject, const Options& options,
              Symbolizer& symbolizer, Learnt& learnt);

}  // namespace heddle::detail
