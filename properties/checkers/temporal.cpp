#include <heddle/on_exit.hpp>
#include <heddle/temporal.hpp>

#include "faults/injector.hpp"
#include "kernel/waiting.hpp"
#include "render/words.hpp"

namespace heddle {

Watch always(std::string property, std::function<bool()> holds) {
  return {When::every_step, [property = std::move(property), holds = std::move(holds)] {
            require(holds(), property, "it should always hold, but here it does not");
          }};
}

void eventually(std::string_view property, detail::Timeout within,
                const std::function<bool()>& holds) {
  detail::Execution& run = detail::Execution::current("eventually");
  detail::Gate held;
  const std::string name(property);
  detail::Object object("property", name.c_str());
  const Watch watch(When::every_step, [&] {
    if (!held.open && holds() && !run.watches.met_held_lock()) run.scheduler.set_gate(held, true);
  });
  run.touch_everything();
  faults_of(run).suspend();
  const OnExit resume_faults([&] { faults_of(run).resume(); });
  if (unless_cancelled(run.step(object, detail::Op::await, held, detail::Deadline(within).time)))
    return;
  settle();
  require(held.open, property, "it did not come true within {}",
          detail::duration_text(within.span));
}

}  // namespace heddle
