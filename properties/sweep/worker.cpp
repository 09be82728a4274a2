#include "sweep/worker.hpp"

#include <fmt/format.h>

#include "check/saved_traces.hpp"
#include "check/settings.hpp"
#include "check/warnings.hpp"
#include "record/record.hpp"
#include "render/text.hpp"

namespace heddle::detail {

bool SweepWorker::is_wanted(const SupervisorLink* supervisor) {
  return supervisor != nullptr && !environment(worker_variable).empty();
}

CaseInfo describe_case(Origin origin, const Rules& rules, const Options& options) {
  CaseInfo info{origin.name, title_of(origin), "", options.strategy, options.runs};
  info.faults = named_faults(rules);
  if (origin.kind != "scenario") identify_program(origin);
  Trace all;
  all.origin = std::move(origin);
  all.rules = rules;
  all.strategy = options.strategy;
  info.fingerprint = checksum_of(portable_header(std::move(all)));
  return info;
}

const Job& SweepWorker::next_job() {
  if (!waiting_job_) waiting_job_ = decode_job(supervisor_.receive());
  return *waiting_job_;
}

void SweepWorker::work_on(const std::string& name, const Subject& subject, const Options& options) {
  if (next_job().kind == Job::Kind::list) {
    Answer answer;
    answer.cases = {describe_case(subject.origin, subject.runner.rules(), options)};
    answer.cases[0].name = name;
    return supervisor_.send(encode(answer));
  }
  if (next_job().name != name) return;
  Symbolizer symbolizer;
  for (const std::size_t index = next_job().index; next_job().index == index;) {
    // Only a timed sweep comes back to a case that it has left.
    if (next_job().most_seconds == 0)
      std::erase_if(learnt_, [&](const auto& entry) { return entry.first != index; });
    const Answer answer = do_job(next_job(), subject, options, symbolizer, learnt_[index]);
    waiting_job_.reset();
    supervisor_.send(encode(answer));
    if (answer.retires) end_process();
  }
}

}  // namespace heddle::detail
