#include <heddle/on_exit.hpp>
#include <heddle/temporal.hpp>

#include "kernel/kernel.hpp"
#include "render/words.hpp"

namespace heddle {

Watch always(std::string property, std::function<bool()> holds) {
  return {When::every_step, [property = std::move(property), holds = std::move(holds)] {
            require(holds(), property, "it should always hold, but here it does not");
          }};
}

void eventually(std::string_view property, detail::Timeout within,
                const std::function<bool()>& holds) {
  detail::Kernel& kernel = detail::Kernel::current("eventually");
  detail::Gate held;
  const std::string name(property);
  detail::Object object("property", name.c_str());
  const Watch watch(When::every_step, [&] {
    if (!held.open && holds() && !kernel.obstructed()) kernel.set_gate(held, true);
  });
  kernel.touch_everything();
  ++kernel.faults().truces;
  const OnExit end_truce([&] { --kernel.faults().truces; });
  if (kernel.pass(object, detail::Op::await, held, detail::Deadline(within).time)) return;
  kernel.settle();
  require(held.open, property, "it did not come true within {}",
          detail::duration_text(within.span));
}

}  // namespace heddle
