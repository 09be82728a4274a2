#include <heddle/choose.hpp>
#include <heddle/feedback.hpp>
#include <heddle/require.hpp>
#include <stdexcept>

#include "kernel/choosing.hpp"
#include "kernel/failure.hpp"

namespace heddle {

using detail::Execution;

void detail::violate(std::string_view property, std::string message) {
  Execution& run = Execution::current("require");
  if (std::ranges::find(run.rules.muted, property) == run.rules.muted.end())
    fail(run, property, std::move(message));
}

void sometimes(bool condition, std::string_view situation) {
  Execution& run = Execution::current("sometimes");
  situation_named(run.outcome.situations, situation).reached |= condition && !run.ended();
  if (condition) mark_state(situation);
}

void plot(std::string_view name, double value, std::optional<double> limit) {
  const Execution& run = Execution::current("plot");
  if (run.journal != nullptr && !run.ended() &&
      !(run.watches.active() && run.watches.met_held_lock()))
    run.journal->plot(name, value, limit);
}

void detail::add_note(std::string text) {
  Execution::current("note").journal->note(std::move(text));
}

std::uint64_t detail::choose_up_to(std::uint64_t most) {
  return choose_value(Execution::current("choose"), ChoiceKind::value, most);
}

void detail::empty_range() { throw std::invalid_argument("heddle::choose: low is above high"); }

Watch::Watch(When when, std::function<void()> check) : check_(std::move(check)) {
  Execution::current("Watch").watches.add(when, check_);
}

Watch::~Watch() {
  if (detail::current_run != nullptr) detail::current_run->watches.remove(check_);
}

}  // namespace heddle
