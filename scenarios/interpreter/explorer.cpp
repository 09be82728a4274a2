#include "interpreter/explorer.hpp"

#include "kernel/choosing.hpp"
#include "kernel/waiting.hpp"
#include "language/plain_scenario.hpp"

namespace heddle::detail {

Explorer::Explorer(ScenarioRun& scenario, const ActorState& actor, const Explore& step,
                   std::size_t place, std::int64_t calls)
    : scenario_(scenario),
      run_(Execution::current("scenario")),
      step_(step),
      entry_{static_cast<std::uint32_t>(place), *actor.scope.actor, scenario.next_visit(), ""},
      calls_left_(calls) {}

bool Explorer::take_next_step() {
  constexpr int most_pauses_in_a_row = 2;
  if (calls_left_ <= 0) return false;
  // What is drawn depends on the calls that the other actors have made.
  run_.touch(scenario_.system(), true);
  const std::size_t operations = step_.operations.size();
  const std::uint64_t action = choose_value(
      run_, ChoiceKind::action, operations + (pauses_in_a_row_ < most_pauses_in_a_row ? 1 : 0));
  if (action > operations) {
    pause();
  } else if (action != 0) {
    call(*step_.operations[action - 1]);
  }
  return action != 0;
}

void Explorer::call(const OperationSpec& operation) {
  --calls_left_;
  pauses_in_a_row_ = 0;
  ValueDrawer& values = scenario_.drawer();
  std::vector<Value> arguments;
  arguments.reserve(operation.arguments.size());
  for (const ParameterSpec& parameter : operation.arguments)
    arguments.push_back(values.draw(parameter.type));
  values.note_call(arguments);
  for (const Value& argument : arguments) scenario_.work_limit().note_argument(argument);
  if (run_.recording()) write_down(call_step_text(operation, arguments));
  values.note_result(scenario_.call(operation, arguments).result);
}

void Explorer::pause() {
  ++pauses_in_a_row_;
  const Nanos began = run_.now();
  const Clock::duration span(scenario_.drawer().draw_pause());
  const std::size_t index = run_.recording() ? write_down(sleep_step_text(span)) : 0;
  try {
    sleep_until(run_, saturating_add(began, span.count()));
  } catch (const Cancelled&) {
    if (run_.recording())
      run_.journal->explored()[index].text = sleep_step_text(Clock::duration(run_.now() - began));
    throw;
  }
  if (run_.recording()) run_.journal->rename_step("slept " + Value(span).text());
}

std::size_t Explorer::write_down(std::string text) {
  std::vector<ExploredStep>& steps = run_.journal->explored();
  steps.push_back(entry_);
  steps.back().text = std::move(text);
  return steps.size() - 1;
}

}  // namespace heddle::detail
