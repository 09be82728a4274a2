#include <heddle/linearizable.hpp>

#include "checkers/call_history.hpp"
#include "faults/node_state.hpp"
#include "kernel/failure.hpp"

namespace heddle::detail {

struct Linearizer::State {
  State(std::string its_property, std::optional<CallHistory> its_history, CallOrders its_orders)
      : property(std::move(its_property)),
        history(std::move(its_history)),
        orders(std::move(its_orders)) {}

  void place(std::uint64_t call) {
    if (orders.place(call)) return;
    end_without_failure(*current_run, Ending::uncontrolled,
                        fmt::format("{}: over {} orders of the calls are possible; use "
                                    "fewer tasks, and give the model an ==",
                                    property, CallOrders::most_orders));
    throw RunEnded{};
  }

  /// Calls `work` with the history, if one is kept, in such a way that the run goes on as if it
  /// were not.
  template <class Work>
  void with_history(Work work) {
    if (history) current_run->unobserved([&] { work(*history); });
  }

  /// Unknown calls alone check nothing, so the report says if no run had more.
  void note_progress() const {
    if (has_unknown_call)
      sometimes(has_returned, property + ": a call returns, in a run with unknown outcomes");
  }

  std::string property;
  std::optional<CallHistory> history;
  CallOrders orders;
  std::map<std::uint64_t, std::string> labels{};  ///< Of the calls that are open.
  std::uint64_t calls = 0;
  bool has_unknown_call = false;
  bool has_returned = false;
  Object object{"history", nullptr};
};

void touch_shared(Object& object) { Execution::current("Linearizable").touch(object, true); }

Linearizer::Linearizer(std::any initial, Equal same_model, std::string property) {
  std::optional<CallHistory> history;
  if (current_run != nullptr && current_run->reporting())
    current_run->unobserved([&] { history.emplace(*current_run, initial, same_model); });
  state_ = std::make_unique<State>(std::move(property), std::move(history),
                                   CallOrders(std::move(initial), same_model));
}

Linearizer::~Linearizer() {
  if (state_->history && current_run != nullptr)
    current_run->unobserved([&] { state_->history.reset(); });
}

std::uint64_t Linearizer::begin(std::string label, Effect effect, Equal same_result,
                                std::span<const std::byte> captures) {
  State& state = *state_;
  Execution::current("Linearizable").touch(state.object, true);
  note("call {}", label);
  state.with_history([&](CallHistory& history) {
    history.begin(label, {effect, same_result}, captures);
  });
  state.labels[++state.calls] = std::move(label);
  state.orders.begin(state.calls, {std::move(effect), same_result});
  return state.calls;
}

void Linearizer::end(std::uint64_t call, const std::any& result, Show show) {
  State& state = *state_;
  current_run->touch(state.object, true);
  const std::string label = std::move(state.labels.extract(call).mapped());
  if (recording()) note("{} returns {}", label, show(result));
  state.with_history([&](CallHistory& history) {
    history.end(call, CallHistory::Turn::returns, result, show(result));
  });
  state.place(call);
  if (const std::optional<std::any> other = state.orders.demand(call, result)) {
    std::string guesses;
    if (state.history && std::ranges::count(current_run->rules.muted, state.property) == 0) {
      current_run->watches.glance([&] {
        state.history->show_calls();
        current_run->journal->inspect([&] { guesses = state.history->guess_mistakes(); });
      });
    }
    require(false, state.property,
            "{} returned {}, which no order of the calls explains; one order gives {}{}", label,
            show(result), show(*other), guesses);
  }
  state.orders.forget(call);
  state.has_returned = true;
  state.note_progress();
}

void Linearizer::leave_open(std::uint64_t call) {
  if (current_run->ended()) return;
  State& state = *state_;
  current_run->touch(state.object, true);
  note("{} has an unknown outcome", state.labels.extract(call).mapped());
  state.with_history(
      [&](CallHistory& history) { history.end(call, CallHistory::Turn::stays_open); });
  state.has_unknown_call = true;
  state.orders.leave_open(call);
  state.note_progress();
}

void Linearizer::give_up(std::uint64_t call) {
  if (current_run->ended()) return;
  // What a client has sent may outlive its crash.
  const TaskState& self = current_run->task();
  if (is_unwinding_after_crash(self) && NodeState::of(self)->is_member()) return leave_open(call);
  State& state = *state_;
  current_run->touch(state.object, true);
  state.labels.erase(call);
  state.with_history(
      [&](CallHistory& history) { history.end(call, CallHistory::Turn::throws, {}, "threw"); });
  state.place(call);
  state.orders.forget(call);
}

}  // namespace heddle::detail
