#include "shrink/shrinker.hpp"

#include <algorithm>
#include <bit>

#include "shrink/fewer_faults.hpp"
#include "shrink/simplest.hpp"

namespace heddle::detail {
namespace {

/// Schedules to try before a smaller input is judged not to fail.
constexpr std::uint64_t brief_search = 24;
/// Schedules to try at random once no single edit helps.
constexpr std::uint64_t last_search = 200;

class Shrinker {
 public:
  explicit Shrinker(Simplest& simplest) : simplest_(simplest) {}

  /// Goes on until no pass helps, or the budget is spent.
  void run() {
    // Cheap passes go first, and the costly ones only once those have stalled.
    while (has_budget() && (improves([&] {
                              drop_actions(1);
                              shrink_schedule();
                              shrink_values(1);
                              hasten_power_loss();
                              cut_faults(simplest_);
                            }) ||
                            improves([&] { drop_actions(brief_search); }) ||
                            improves([&] { shrink_values(brief_search); }) ||
                            improves([&] { simplest_.attempt(Plan(plan_), last_search); }))) {
    }
  }

 private:
  [[nodiscard]] bool has_budget() const { return simplest_.has_budget(); }

  template <class Pass>
  bool improves(Pass pass) {
    const std::uint64_t before = simplest_.improvements();
    pass();
    return simplest_.improvements() != before;
  }

  template <class Edit>
  bool attempt_edit(Edit edit, std::uint64_t tries = 1, bool extends_path = false) {
    if (!has_budget()) return false;
    Plan plan = plan_;
    edit(plan);
    return simplest_.attempt(plan, tries, extends_path);
  }

  template <class Items>
  static auto at(Items& items, std::size_t index) {
    return items.begin() + static_cast<std::ptrdiff_t>(std::min(index, items.size()));
  }

  /// In long stretches first. The last sizes go one by one, since actions often cancel in pairs.
  void drop_actions(std::uint64_t tries) {
    constexpr std::size_t short_stretch = 4;
    for (std::size_t size = std::bit_floor(cost_.actions); size != 0;
         size = size > short_stretch ? size / 2 : size - 1) {
      const std::size_t stride = size > short_stretch ? size : 1;
      for (std::size_t index = 0, seen = 0; index < plan_.picks.size() && has_budget();) {
        if (index != 0 && plan_.picks[index].task != plan_.picks[index - 1].task) seen = 0;
        if (is_action(plan_.picks[index])) {
          if (seen % stride == 0 &&
              attempt_edit([&](Plan& plan) { plan.erase_actions(index, size); }, tries))
            continue;
          ++seen;
        }
        ++index;
      }
    }
  }

  void shrink_schedule() {
    for (std::size_t size = std::bit_ceil(plan_.turns.size()); size != 0; size /= 2) {
      for (std::size_t first = 0; first < plan_.turns.size() && has_budget();) {
        if (!attempt_edit([&](Plan& plan) {
              plan.turns.erase(at(plan.turns, first), at(plan.turns, first + size));
            }))
          first += size;
      }
    }
    for (std::size_t index = 0; index < plan_.turns.size() && has_budget();) {
      if (!shrink_turn(index)) ++index;
    }
  }

  bool shrink_turn(std::size_t index) {
    const Turn turn = plan_.turns[index];
    const auto end_at = [&](std::uint64_t until) {
      return attempt_edit([&](Plan& plan) { plan.turns[index].until = until; });
    };
    if (turn.until != Turn::until_blocked) {
      const auto next = std::find_if(at(plan_.turns, index + 1), plan_.turns.end(),
                                     [&](const Turn& other) { return other.task == turn.task; });
      const std::uint64_t merged = next != plan_.turns.end() ? next->until : Turn::until_blocked;
      if (end_at(merged) || (merged != Turn::until_blocked && end_at(Turn::until_blocked)))
        return true;
      if (turn.until > 2 && (end_at(turn.until / 2) || end_at(turn.until - 1))) return true;
    }
    return index + 1 < plan_.turns.size() &&
           attempt_edit([&](Plan& plan) { std::swap(plan.turns[index], plan.turns[index + 1]); });
  }

  void shrink_values(std::uint64_t tries) {
    for (const bool faults : {true, false}) zero_in_bulk(faults, tries);
    isolate_a_fault();
    for (std::size_t index = 0; index < plan_.picks.size() && has_budget(); ++index) {
      const Pick pick = plan_.picks[index];
      if (pick.kind == ChoiceKind::draw_path && pick.value == 0) {
        extend_path(index, tries);
      } else if (is_amount(pick.kind) && pick.value != 0) {
        lower(index, tries);
        drop_with_count(index);
      }
    }
  }

  void zero_in_bulk(bool faults, std::uint64_t tries) {
    const auto wanted = [&](const Pick& pick) {
      return pick.value != 0 && (faults ? is_fault(pick.kind) : pick.kind == ChoiceKind::value);
    };
    const auto count = [&] {
      return static_cast<std::size_t>(std::ranges::count_if(plan_.picks, wanted));
    };
    for (std::size_t size = std::bit_ceil(count()); size != 0; size /= 2) {
      for (std::size_t first = 0; first < count() && has_budget();) {
        const auto zero = [&](Plan& plan) {
          std::size_t seen = 0;
          for (Pick& pick : plan.picks) {
            if (wanted(pick) && seen++ - first < size) pick.value = 0;
          }
        };
        if (!attempt_edit(zero, tries)) first += size;
      }
    }
  }

  /// One fault may do alone, at one of its first opportunities, what several do together, or what
  /// it now does later.
  void isolate_a_fault() {
    constexpr std::size_t most_faults = 8;
    constexpr std::ptrdiff_t most_places = 17;
    for (std::size_t index = 0, seen = 0; index < plan_.picks.size(); ++index) {
      const Pick fault = plan_.picks[index];
      if (fault.kind != ChoiceKind::fault || !is_strike(fault)) continue;
      if (seen++ == most_faults) return;
      const auto is_like = [&](const Pick& pick) {
        return pick.task == fault.task && pick.kind == fault.kind && pick.fault == fault.fault;
      };
      const std::ptrdiff_t places =
          cost_.faults > 1 ? most_places
                           : std::count_if(plan_.picks.begin(), at(plan_.picks, index), is_like);
      for (std::ptrdiff_t passed_up = 0; passed_up < std::min(places, most_places); ++passed_up) {
        const auto isolate = [&](Plan& plan) {
          std::erase_if(plan.picks, [](const Pick& pick) { return is_fault(pick.kind); });
          plan.picks.insert(plan.picks.end(), passed_up + 1,
                            {fault.task, fault.kind, 0, 0, fault.fault});
          plan.picks.back().value = fault.value;
        };
        if (attempt_edit(isolate)) return;
      }
    }
  }

  /// Tries the first opportunities one by one, and the later ones ever more sparsely.
  void hasten_power_loss() {
    constexpr std::size_t densest = 32;
    for (std::size_t index = 0, seen = 0, next = 0; index < plan_.picks.size(); ++index) {
      if (!is_power_point(plan_.picks[index]) || seen++ != next) continue;
      next += 1 + next / densest;
      const auto hasten = [&](Plan& plan) { plan.picks[index].value = 1; };
      const auto hasten_alone = [&](Plan& plan) {
        for (Pick& pick : plan.picks) pick.value = is_loss(pick) ? 0 : pick.value;
        hasten(plan);
      };
      if (plan_.picks[index].value == 0 && !attempt_edit(hasten_alone)) attempt_edit(hasten);
    }
  }

  /// A binary search for the least value that fails: of this pick, and of all that equal it.
  void lower(std::size_t index, std::uint64_t tries) {
    for (const bool together : {false, true}) {
      for (std::uint64_t passes = 0; index < plan_.picks.size();) {
        const Pick pick = plan_.picks[index];
        const auto equal = [&](const Pick& other) {
          return other.kind == pick.kind && other.value == pick.value;
        };
        if (!is_amount(pick.kind) || pick.value <= passes + 1 || !has_budget()) break;
        if (together && std::ranges::count_if(plan_.picks, equal) < 2) break;
        const std::uint64_t middle = passes + (pick.value - passes) / 2;
        const auto edit = [&](Plan& plan) {
          for (Pick& other : plan.picks) {
            if (together ? equal(other) : &other == &plan.picks[index]) other.value = middle;
          }
        };
        if (!attempt_edit(edit, tries)) passes = middle;
      }
    }
  }

  /// If the pick counts items that later picks describe, any of those items may be the one to go.
  void drop_with_count(std::size_t index) {
    constexpr std::size_t farthest = 16;
    for (const std::size_t width : {std::size_t{1}, std::size_t{2}}) {
      for (std::size_t first = index + 1;
           first < index + farthest && first + width < plan_.picks.size();) {
        const Pick count = plan_.picks[index];
        if (count.kind != ChoiceKind::value || count.value == 0 ||
            plan_.picks[first].task != count.task)
          break;
        const auto drop = [&](Plan& plan) {
          --plan.picks[index].value;
          plan.picks.erase(at(plan.picks, first), at(plan.picks, first + width));
        };
        if (!attempt_edit(drop)) ++first;
      }
    }
  }

  /// Takes a drawn value one step down its generator's tree of shrinks. The end of its path is then
  /// the next pick.
  void extend_path(std::size_t end, std::uint64_t tries) {
    for (std::uint64_t child = 1; has_budget(); ++child) {
      const auto extend = [&](Plan& plan) {
        plan.picks.insert(at(plan.picks, end),
                          {plan.picks[end].task, ChoiceKind::draw_path, child});
      };
      if (attempt_edit(extend, tries, true) || simplest_.overran_path()) return;
    }
  }

  Simplest& simplest_;
  const Plan& plan_ = simplest_.plan();
  const Cost& cost_ = simplest_.cost();
};

}  // namespace

ShrunkOutcome shrink(Runner& runner, Outcome failure, std::uint64_t runs,
                     const SameBug& is_same_bug) {
  Simplest simplest(runner, std::move(failure), runs, is_same_bug);
  // Faults go first: the more there are, the fewer other edits keep the failure.
  cut_faults(simplest);
  simplest.set_reserve(runs / 5 * 2);
  const bool has_traded = trade_faults(simplest, runs / 5);
  // The other passes can make a fault needless, so some budget is kept in case they do not finish.
  simplest.set_reserve(simplest.cost().faults != 0 ? runs / 20 : 0);
  Shrinker(simplest).run();
  const bool has_finished = simplest.has_budget();
  simplest.set_reserve(0);
  if (!has_finished) cut_faults(simplest);
  return {simplest.outcome(), runs != 0 && !(has_traded && has_finished)};
}

}  // namespace heddle::detail
