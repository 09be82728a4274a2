#include "shrink/shrinker.hpp"

#include <algorithm>
#include <bit>
#include <map>
#include <tuple>

#include "shrink/effort.hpp"
#include "shrink/neighbourhood.hpp"

namespace heddle::detail {
namespace {

/// A long run uses up the budget like several short ones.
constexpr std::uint64_t steps_per_run = 1000;
/// Schedules to try before a smaller input is judged not to fail.
constexpr std::uint64_t brief_search = 24;
/// Schedules to try at random once no single edit helps.
constexpr std::uint64_t last_search = 200;

bool is_amount(ChoiceKind kind) {
  return kind == ChoiceKind::value || kind == ChoiceKind::fault || is_sparse(kind);
}

bool is_action(const Pick& pick) { return pick.kind == ChoiceKind::action && pick.value != 0; }

bool is_power_point(const Pick& pick) { return pick.fault.name() == power_loss; }

bool is_loss(const Pick& pick) { return pick.fault.name().starts_with(loss_prefix); }

bool is_strike(const Pick& pick) {
  return pick.kind == ChoiceKind::fault && pick.value != 0 && !is_power_point(pick) &&
         !pick.fault.is_detail();
}

struct Cost {
  Cost(const Outcome& outcome, const Plan& plan)
      : losses(outcome.losses),
        preemptions(count_preemptions(outcome.choices)),
        steps(outcome.steps),
        turns(plan.turns.size()) {
    for (const Pick& pick : plan.picks) {
      // It is among the losses, as is the one at the end of the program, which takes no choice.
      if (is_power_point(pick)) continue;
      if (is_fault(pick.kind)) faults += pick.value != 0 ? 1 : 0;
      if (is_action(pick)) ++actions;
      if (pick.kind == ChoiceKind::draw_seed) ++inputs;
      if (is_amount(pick.kind)) values.push_back(pick.value);
    }
    inputs += values.size();
    // So that a task which stops sooner, and draws less, is judged by its steps.
    std::erase(values, 0);
    std::ranges::sort(values, std::greater());
  }
  bool operator<(const Cost& other) const {
    return std::tie(losses, faults, actions, values, preemptions, steps, inputs, turns) <
           std::tie(other.losses, other.faults, other.actions, other.values, other.preemptions,
                    other.steps, other.inputs, other.turns);
  }

  std::uint64_t losses;
  std::uint64_t faults = 0;
  std::uint64_t actions = 0;
  std::vector<std::uint64_t> values;  ///< Largest first.
  std::uint64_t preemptions;
  std::uint64_t steps;
  std::uint64_t inputs = 0;
  std::uint64_t turns;
};

class Shrinker {
 public:
  Shrinker(Runner& runner, Outcome failure, std::uint64_t runs, const SameBug& is_same_bug)
      : runner_(runner),
        is_same_bug_(is_same_bug),
        best_(std::move(failure)),
        plan_(best_.choices, best_.tasks),
        cost_(best_, plan_),
        runs_left_(runs) {}

  Outcome run() {
    thin_out_faults();
    // Cheap passes go first, and the costly ones only once those have stalled.
    while (runs_left_ != 0 && (improves([&] {
                                 drop_actions(1);
                                 shrink_schedule();
                                 shrink_values(1);
                                 hasten_power_loss();
                               }) ||
                               improves([&] { drop_actions(brief_search); }) ||
                               improves([&] { shrink_values(brief_search); }) ||
                               improves([&] { attempt(Plan(plan_), last_search); }))) {
    }
    return std::move(best_);
  }

 private:
  template <class Pass>
  bool improves(Pass pass) {
    const std::uint64_t before = improvements_;
    pass();
    return improvements_ != before;
  }

  /// Runs `plan`, then schedules around it, and keeps the first failure that is simpler. A longer
  /// shrink path is simpler whatever it costs, so with `extends_path` any failure will do.
  bool attempt(const Plan& plan, std::uint64_t tries = 1, bool extends_path = false) {
    Neighbourhood neighbourhood(runner_, plan, runs_left_, 4 * best_.steps + 1000);
    for (path_overrun_ = false; tries != 0 && runs_left_ != 0; --tries) {
      const Outcome& outcome = neighbourhood.next();
      runs_left_ -= std::min(runs_left_, 1 + effort_of(outcome) / steps_per_run);
      path_overrun_ = outcome.path_overrun;
      if (extends_path && path_overrun_) return false;
      if (!outcome.failed() || outcome.property != best_.property) continue;
      Plan followed(outcome.choices, outcome.tasks);
      Cost cost(outcome, followed);
      if (extends_path ? path_length(followed) <= path_length(plan_) && !(cost < cost_)
                       : !(cost < cost_))
        continue;
      Outcome simpler = outcome;
      if (is_same_bug_ && !is_same_bug_(simpler)) continue;
      best_ = std::move(simpler);
      plan_ = std::move(followed);
      cost_ = std::move(cost);
      ++improvements_;
      return true;
    }
    return false;
  }

  template <class Edit>
  bool attempt_edit(Edit edit, std::uint64_t tries = 1, bool extends_path = false) {
    if (runs_left_ == 0) return false;
    Plan plan = plan_;
    edit(plan);
    return attempt(plan, tries, extends_path);
  }

  static std::ptrdiff_t path_length(const Plan& plan) {
    return std::ranges::count_if(plan.picks, [](const Pick& pick) {
      return pick.kind == ChoiceKind::draw_path && pick.value != 0;
    });
  }

  template <class Item>
  static auto at(std::vector<Item>& items, std::size_t index) {
    return items.begin() + static_cast<std::ptrdiff_t>(std::min(index, items.size()));
  }

  /// A long run can use up the budget on its schedule alone, and would keep a flood of faults.
  void thin_out_faults() {
    constexpr std::uint64_t flood = 16;
    if (cost_.faults < flood || best_.steps < steps_per_run) return;
    std::vector<FaultId> kinds;
    for (const Pick& pick : plan_.picks) {
      if (is_strike(pick) && std::ranges::count(kinds, pick.fault) == 0)
        kinds.push_back(pick.fault);
    }
    for (const FaultId kind : kinds) drop_fault(kind);
    zero_in_bulk(true, 1);
  }

  /// Without that fault there may be fewer opportunities for the others, so those are also tried
  /// earlier, with fewer of the opportunities that they pass up.
  void drop_fault(FaultId kind) {
    for (const std::uint64_t kept_of_four : {4U, 3U, 2U, 1U, 0U}) {
      const auto edit = [&](Plan& plan) {
        std::map<std::pair<std::uint64_t, FaultId>, std::uint64_t> passed_up;
        for (Pick& pick : plan.picks) pick.value = pick.fault == kind ? 0 : pick.value;
        std::erase_if(plan.picks, [&](const Pick& pick) {
          if (pick.kind != ChoiceKind::fault || is_loss(pick) || is_power_point(pick)) return false;
          return pick.fault != kind && (pick.value == 0 && !pick.fault.is_detail() &&
                                        passed_up[{pick.task, pick.fault}]++ % 4 >= kept_of_four);
        });
      };
      if (attempt_edit(edit)) return;
    }
  }

  /// In long stretches first. The last sizes go one by one, since actions often cancel in pairs.
  void drop_actions(std::uint64_t tries) {
    constexpr std::size_t short_stretch = 4;
    for (std::size_t size = std::bit_floor(cost_.actions); size != 0;
         size = size > short_stretch ? size / 2 : size - 1) {
      const std::size_t stride = size > short_stretch ? size : 1;
      for (std::size_t index = 0, seen = 0; index < plan_.picks.size() && runs_left_ != 0;) {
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
      for (std::size_t first = 0; first < plan_.turns.size() && runs_left_ != 0;) {
        if (!attempt_edit([&](Plan& plan) {
              plan.turns.erase(at(plan.turns, first), at(plan.turns, first + size));
            }))
          first += size;
      }
    }
    for (std::size_t index = 0; index < plan_.turns.size() && runs_left_ != 0;) {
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
    for (std::size_t index = 0; index < plan_.picks.size() && runs_left_ != 0; ++index) {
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
      for (std::size_t first = 0; first < count() && runs_left_ != 0;) {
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

  /// One fault may do alone, at another opportunity, what several do together. Zeroing the others
  /// cannot show that if they change the tasks, as a restart does.
  void isolate_a_fault() {
    constexpr std::size_t most_faults = 8;
    constexpr std::size_t latest = 16;
    std::vector<Pick> struck;
    std::ranges::copy_if(plan_.picks, std::back_inserter(struck), is_strike);
    struck.resize(std::min(struck.size(), most_faults));
    for (const Pick& fault : struck) {
      for (std::size_t passed_up = 0; passed_up <= latest && cost_.faults > 1; ++passed_up) {
        attempt_edit([&](Plan& plan) {
          std::erase_if(plan.picks, [](const Pick& pick) { return is_fault(pick.kind); });
          plan.picks.insert(plan.picks.end(), passed_up + 1,
                            {fault.task, fault.kind, 0, 0, fault.fault});
          plan.picks.back().value = fault.value;
        });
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
        if (!is_amount(pick.kind) || pick.value <= passes + 1 || runs_left_ == 0) break;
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
    for (std::uint64_t child = 1; runs_left_ != 0; ++child) {
      const auto extend = [&](Plan& plan) {
        plan.picks.insert(at(plan.picks, end),
                          {plan.picks[end].task, ChoiceKind::draw_path, child});
      };
      if (attempt_edit(extend, tries, true) || path_overrun_) return;
    }
  }

  Runner& runner_;
  const SameBug& is_same_bug_;
  Outcome best_;
  Plan plan_;
  Cost cost_;
  std::uint64_t runs_left_;
  std::uint64_t improvements_ = 0;
  bool path_overrun_ = false;
};

}  // namespace

Outcome shrink(Runner& runner, Outcome failure, std::uint64_t runs, const SameBug& is_same_bug) {
  return Shrinker(runner, std::move(failure), runs, is_same_bug).run();
}

}  // namespace heddle::detail
