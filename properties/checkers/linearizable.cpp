// Lowe's just-in-time linearization: a call is placed in the order only once it, or a call that
// overlaps it, has returned.
#include <algorithm>
#include <heddle/linearizable.hpp>
#include <map>

#include "kernel/failure.hpp"

namespace heddle::detail {

struct Linearizer::State {
  struct Call {
    std::string label;
    Effect effect;
    Equal same_result;
  };
  /// One order of the calls so far.
  struct World {
    std::any model;
    std::map<std::uint64_t, std::any> results{};  ///< Of the open calls that it includes.
  };

  void add(std::vector<World>& to, World world) const {
    const auto same_entry = [&](const auto& left, const auto& right) {
      return left.first == right.first &&
             open.at(left.first).same_result(left.second, right.second);
    };
    const auto same = [&](const World& other) {
      return std::ranges::equal(world.results, other.results, same_entry) &&
             same_model(world.model, other.model);
    };
    if (std::ranges::none_of(to, same)) to.push_back(std::move(world));
  }

  /// Adds every world in which more of the open calls come next, until `last` has.
  void expand(std::uint64_t last) {
    constexpr std::size_t most_worlds = 20'000;
    for (std::size_t index = 0; index < worlds.size(); ++index) {
      for (const auto& [id, call] : open) {
        if (worlds[index].results.contains(last) || worlds[index].results.contains(id)) continue;
        World next = worlds[index];
        next.results[id] = call.effect(next.model);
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

  void forget(std::uint64_t call) {
    std::vector<World> earlier = std::exchange(worlds, {});
    open.erase(call);
    for (World& world : earlier) {
      world.results.erase(call);
      add(worlds, std::move(world));
    }
  }

  Equal same_model;
  std::string property;
  std::vector<World> worlds;
  std::map<std::uint64_t, Call> open{};
  std::uint64_t calls = 0;
  Object object{"history", nullptr};
};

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
}

void Linearizer::give_up(std::uint64_t call) {
  if (current_run->ended()) return;
  current_run->touch(state_->object, true);
  state_->expand(call);
  state_->forget(call);
}

}  // namespace heddle::detail
