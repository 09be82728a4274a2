// Lowe's just-in-time linearization: a call is placed in the order only once it, or a call that
// overlaps it, has returned.
#include <algorithm>
#include <heddle/linearizable.hpp>
#include <map>

#include "faults/node_state.hpp"
#include "kernel/failure.hpp"

namespace heddle::detail {

struct Linearizer::State {
  struct Call {
    std::string label;
    Effect effect;
    Equal same_result;
    bool is_unknown = false;  ///< It will never return.
  };
  /// One order of the calls so far.
  struct World {
    [[nodiscard]] bool includes(std::uint64_t call) const {
      return results.contains(call) || std::ranges::binary_search(unknowns, call);
    }
    void add_unknown(std::uint64_t call) {
      unknowns.insert(std::ranges::upper_bound(unknowns, call), call);
    }

    std::any model;
    std::map<std::uint64_t, std::any> results{};  ///< Of the open calls that it includes.
    std::vector<std::uint64_t> unknowns{};        ///< The same for those that are unknown. Sorted.
  };

  /// An unknown call can still take effect later, so of two worlds that are otherwise alike, the
  /// one that has used fewer of those explains all that the other does.
  void add(std::vector<World>& to, World world) const {
    const auto same_entry = [&](const auto& left, const auto& right) {
      return left.first == right.first &&
             open.at(left.first).same_result(left.second, right.second);
    };
    const auto same = [&](const World& other) {
      return std::ranges::equal(world.results, other.results, same_entry) &&
             std::ranges::includes(world.unknowns, other.unknowns) &&
             same_model(world.model, other.model);
    };
    if (std::ranges::none_of(to, same)) to.push_back(std::move(world));
  }

  /// Adds every world in which more of the open calls come next, until `last` has.
  void expand(std::uint64_t last) {
    constexpr std::size_t most_worlds = 20'000;
    for (std::size_t index = 0; index < worlds.size(); ++index) {
      for (const auto& [id, call] : open) {
        if (worlds[index].includes(last) || worlds[index].includes(id)) continue;
        World next = worlds[index];
        std::any result = call.effect(next.model);
        call.is_unknown ? next.add_unknown(id) : void(next.results[id] = std::move(result));
        add(worlds, std::move(next));
      }
      if (worlds.size() <= most_worlds) continue;
      end_without_failure(*current_run, Ending::uncontrolled,
                          fmt::format("{}: over {} orders of the calls are possible; use "
                                      "fewer tasks, and give the model an ==",
                                      property, most_worlds));
      throw RunEnded{};
    }
  }

  void merge_worlds() {
    std::vector<World> earlier = std::exchange(worlds, {});
    std::ranges::stable_sort(earlier, {}, [](const World& world) { return world.unknowns.size(); });
    for (World& world : earlier) add(worlds, std::move(world));
  }

  void forget(std::uint64_t call) {
    open.erase(call);
    for (World& world : worlds) world.results.erase(call);
    merge_worlds();
  }

  /// Unknown calls alone check nothing, so the report says if no run had more.
  void note_progress() const {
    if (has_unknown_call)
      sometimes(has_returned, property + ": a call returns, in a run with unknown outcomes");
  }

  Equal same_model;
  std::string property;
  std::vector<World> worlds;
  std::map<std::uint64_t, Call> open{};
  std::uint64_t calls = 0;
  bool has_unknown_call = false;
  bool has_returned = false;
  Object object{"history", nullptr};
};

void touch_shared(Object& object) { Execution::current("Linearizable").touch(object, true); }

Linearizer::Linearizer(std::any initial, Equal same_model, std::string property)
    : state_(new State{same_model, std::move(property), {{std::move(initial)}}}) {}

Linearizer::~Linearizer() = default;

std::uint64_t Linearizer::begin(std::string label, Effect effect, Equal same_result) {
  Execution::current("Linearizable").touch(state_->object, true);
  note("call {}", label);
  state_->open[++state_->calls] = {std::move(label), std::move(effect), same_result};
  return state_->calls;
}

void Linearizer::end(std::uint64_t call, const std::any& result, Show show) {
  State& state = *state_;
  current_run->touch(state.object, true);
  const State::Call& ended = state.open.at(call);
  if (recording()) note("{} -> {}", ended.label, show(result));
  state.expand(call);
  std::erase_if(state.worlds,
                [&](const State::World& world) { return !world.results.contains(call); });
  const auto differs = [&](const State::World& world) {
    return !ended.same_result(world.results.at(call), result);
  };
  if (std::ranges::all_of(state.worlds, differs)) {
    require(false, state.property,
            "{} returned {}, which no order of the calls explains; one order gives {}", ended.label,
            show(result), show(state.worlds.front().results.at(call)));
  } else {
    std::erase_if(state.worlds, differs);
  }
  state.forget(call);
  state.has_returned = true;
  state.note_progress();
}

void Linearizer::leave_open(std::uint64_t call) {
  if (current_run->ended()) return;
  State& state = *state_;
  current_run->touch(state.object, true);
  State::Call& unknown = state.open.at(call);
  note("{} -> unknown", unknown.label);
  unknown.is_unknown = state.has_unknown_call = true;
  for (State::World& world : state.worlds) {
    if (world.results.erase(call) != 0) world.add_unknown(call);
  }
  state.merge_worlds();
  state.note_progress();
}

void Linearizer::give_up(std::uint64_t call) {
  if (current_run->ended()) return;
  // What a client has sent may outlive its crash.
  const TaskState& self = current_run->task();
  if (is_unwinding_after_crash(self) && NodeState::of(self)->is_member()) return leave_open(call);
  current_run->touch(state_->object, true);
  state_->expand(call);
  state_->forget(call);
}

}  // namespace heddle::detail
