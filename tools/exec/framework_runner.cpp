#include "exec/framework_runner.hpp"

#include "record/framework_output.hpp"

namespace heddle::detail {

RunResult& FrameworkRunner::run(const Request& request) {
  if (unread_ == Framework::none) return inner_.run(request);
  Request with_output = request;
  with_output.keeps_output = true;
  RunResult& result = inner_.run(with_output);
  const Outcome& outcome = result.outcome;
  if (outcome.ending == Ending::stopped) return result;
  const Framework framework = std::exchange(unread_, Framework::none);
  if (ran_no_test(outcome.output, framework)) throw NoTestRan();
  if (outcome.ending != Ending::passed || rules().framework == Framework::none) return result;
  if (const std::optional<std::string> reason = reason_for_skip(outcome.output, framework))
    throw TestSkipped(*reason);
  return result;
}

}  // namespace heddle::detail
