#include <heddle/check.hpp>

#include "check/investigate.hpp"
#include "check/settings.hpp"

namespace heddle {

Report check(const std::function<void()>& body, const Options& options) {
  Options settings = options;
  detail::apply_environment(settings);
  detail::validate(settings);
  detail::BodyRunner runner(body, {.max_steps = settings.max_steps,
                                   .stack_size = settings.stack_size,
                                   .spurious_wakeups = settings.spurious_wakeups});
  const detail::Subject subject{
      runner,
      {.kind = "check", .name = settings.name.empty() ? "check" : settings.name},
      "heddle show "};
  detail::Investigation investigation = detail::investigate(subject, settings);
  if (!investigation.save_error.empty()) {
    investigation.report.text += "\n  the trace was not saved: " + investigation.save_error + '\n';
  }
  return std::move(investigation.report);
}

}  // namespace heddle
