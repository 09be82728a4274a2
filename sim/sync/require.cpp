#include <heddle/choose.hpp>
#include <heddle/require.hpp>
#include <stdexcept>

#include "kernel/kernel.hpp"

namespace heddle {

using detail::Kernel;

void detail::violate(std::string_view property, std::string message) {
  Kernel::current("require").violate(property, std::move(message));
}

void sometimes(bool condition, std::string_view situation) {
  Kernel::current("sometimes").count_situation(situation, condition);
}

void plot(std::string_view name, double value, std::optional<double> limit) {
  const Kernel& kernel = Kernel::current("plot");
  if (kernel.journal() != nullptr && !kernel.ending() &&
      !(kernel.observing() && kernel.obstructed()))
    kernel.journal()->plot(kernel.steps(), name, value, limit);
}

void detail::add_note(std::string text) { Kernel::current("note").note(std::move(text)); }

std::uint64_t detail::choose_up_to(std::uint64_t most) {
  return Kernel::current("choose").choose(ChoiceKind::value, most);
}

void detail::empty_range() { throw std::invalid_argument("heddle::choose: low is above high"); }

Watch::Watch(When when, std::function<void()> check) : check_(std::move(check)) {
  Kernel::current("Watch").add_watch(when, check_);
}

Watch::~Watch() {
  if (detail::running_kernel != nullptr) detail::running_kernel->remove_watch(check_);
}

}  // namespace heddle
