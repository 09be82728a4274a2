#include "shrink/fault_script.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <functional>
#include <map>
#include <set>

#include "shrink/cost.hpp"
#include "shrink/neighbourhood.hpp"
#include "strategies/name_key.hpp"

namespace heddle::detail {
namespace {

bool is_passed_up(const Pick& pick) {
  return pick.value == 0 && is_opportunity(pick) && !is_sparse(pick.kind) && !is_loss(pick);
}

bool is_same_fault(const Pick& one, const Pick& other) {
  return one.kind == other.kind && one.fault == other.fault;
}

template <class Item>
Item one_of(const std::vector<Item>& items, Rng& rng) {
  return items[rng.below(items.size())];
}

/// From 1 to `most`, with each number of digits as likely as another.
std::uint64_t any_magnitude(std::uint64_t most, Rng& rng) {
  const auto shift = rng.below(static_cast<std::uint64_t>(std::bit_width(most)));
  return 1 + rng.below(most >> shift);
}

/// What each task goes by: its name, unless that could also mean a task that runs beside it.
std::vector<std::uint64_t> addresses_of(const Outcome& run) {
  std::map<std::uint64_t, TaskId> bearers;
  std::vector<std::uint64_t> addresses;
  for (const TaskLabel& task : run.tasks) addresses.push_back(name_key(task.name));
  std::set<std::uint64_t> shared;
  for (const Choice& choice : run.choices) {
    TaskId& latest = bearers[addresses[choice.task]];
    if (choice.task < latest) shared.insert(addresses[choice.task]);
    latest = std::max(latest, choice.task);
  }
  // Each boot deals out the picks afresh, and has the same names. Its body's key is its number.
  const bool has_rebooted = std::ranges::count(run.tasks, std::uint64_t{1}, &TaskLabel::key) != 0;
  for (std::size_t id = 0; id < addresses.size(); ++id) {
    if (has_rebooted || shared.contains(addresses[id])) addresses[id] = run.tasks[id].key;
  }
  return addresses;
}

}  // namespace

FaultScript::FaultScript(const Outcome& failure)
    : turns_(Plan(failure.choices, failure.tasks).turns) {
  const std::vector<std::uint64_t> addresses = addresses_of(failure);
  std::vector<std::uint64_t> taken(failure.tasks.size());
  std::set<std::pair<std::uint64_t, std::uint64_t>> stalls;
  for (const Choice& choice : failure.choices) {
    const std::uint64_t key = failure.tasks[choice.task].key;
    std::uint64_t& steps = taken[choice.task];
    if (choice.kind == ChoiceKind::step) {
      steps += choice.op == Op::stall ? 0 : 1;
      continue;
    }
    if (choice.kind == ChoiceKind::stall) stalls.emplace(key, steps);
    const std::uint64_t task = is_sparse(choice.kind) ? key : addresses[choice.task];
    lines_.push_back({{task, choice.kind, choice.value, steps, choice.fault}, choice.bound});
  }
  // Without its stall a task must still give way there, or the other tasks lose their place.
  for (Turn& turn : turns_) {
    if (stalls.contains({turn.task, turn.reached})) turn.until = turn.reached;
  }
}

Plan FaultScript::plan() const {
  Plan plan;
  plan.turns = turns_;
  plan.picks.assign(lines_.begin(), lines_.end());
  return plan;
}

std::vector<Pick> FaultScript::strikes() const {
  std::vector<Pick> struck;
  std::ranges::copy_if(lines_, std::back_inserter(struck), is_strike);
  return struck;
}

std::size_t FaultScript::count_opportunities() const {
  return lines_where([](const Line& line) { return is_opportunity(line) && !is_loss(line); })
      .size();
}

template <class Test>
std::vector<std::size_t> FaultScript::lines_where(Test test) const {
  std::vector<std::size_t> found;
  for (std::size_t line = 0; line < lines_.size(); ++line) {
    if (test(lines_[line])) found.push_back(line);
  }
  return found;
}

std::size_t FaultScript::end_of_strike(std::size_t line) const {
  for (++line; line < lines_.size() && lines_[line].fault.is_detail();) ++line;
  return line;
}

void FaultScript::cut(std::size_t first, std::size_t count, bool closes_gap) {
  const std::vector<std::size_t> struck = lines_where(is_strike);
  const std::size_t end = std::min(first + count, struck.size());
  for (std::size_t index = first; index < end; ++index) lines_[struck[index]].value = 0;
  if (closes_gap && end < struck.size()) hasten(struck[first], struck[end], 8);
}

void FaultScript::cut_all_like(const Pick& strike) {
  for (Line& line : lines_) line.value = is_same_fault(line, strike) ? 0 : line.value;
}

void FaultScript::hasten(std::size_t begin, std::size_t end, std::uint64_t eighths) {
  std::map<std::pair<std::uint64_t, FaultId>, std::uint64_t> owed;
  std::size_t kept = begin;
  for (std::size_t line = begin; line < end;) {
    const std::size_t next = end_of_strike(line);
    bool drops = false;
    if (is_passed_up(lines_[line])) {
      std::uint64_t& debt = owed[{lines_[line].task, lines_[line].fault}];
      drops = debt % 8 + eighths >= 8;
      debt += eighths;
    }
    for (; line < std::min(next, end); ++line) {
      if (!drops) lines_[kept++] = lines_[line];
    }
  }
  lines_.erase(lines_.begin() + static_cast<std::ptrdiff_t>(kept),
               lines_.begin() + static_cast<std::ptrdiff_t>(end));
}

void FaultScript::vary(Rng& rng) {
  static constexpr std::array changes{
      &FaultScript::shift_later_strikes, &FaultScript::move_strike,  &FaultScript::replace_strike,
      &FaultScript::change_strength,     &FaultScript::change_input, &FaultScript::change_input};
  if (rng.one_in(2)) cut_some(rng);
  do {
    (this->*changes[rng.below(changes.size())])(rng);
  } while (rng.one_in(2));
  // A schedule that no longer fits can be worse than the simplest one.
  if (rng.one_in(2)) turns_.clear();
  if (!turns_.empty() && rng.one_in(4)) vary_turns(turns_, rng);
}

// One strike at least is left, since a run without any has been tried.
void FaultScript::cut_some(Rng& rng) {
  const std::vector<std::size_t> struck = lines_where(is_strike);
  if (struck.size() < 2) return;
  const std::size_t count = any_magnitude(struck.size() - 1, rng);
  const std::size_t first = rng.up_to(struck.size() - count);
  cut(first, count, false);
  if (first + count < struck.size() && rng.one_in(2))
    hasten(struck[first], struck[first + count], 1 + rng.below(8));
}

// All tasks have a stretch before some strike left out, or have it twice.
void FaultScript::shift_later_strikes(Rng& rng) {
  const std::size_t end = one_of(lines_where(is_strike), rng);
  if (end == 0) return;
  const std::size_t begin = end - any_magnitude(end, rng);
  if (!rng.one_in(3)) return hasten(begin, end, 8);
  std::vector<Line> stretch;
  for (std::size_t line = begin; line < end; ++line) {
    if (is_passed_up(lines_[line])) stretch.push_back(lines_[line]);
  }
  lines_.insert(lines_.begin() + static_cast<std::ptrdiff_t>(end), stretch.begin(), stretch.end());
}

void FaultScript::move_strike(Rng& rng) {
  const std::size_t from = one_of(lines_where(is_strike), rng);
  Line& strike = lines_[from];
  if (is_sparse(strike.kind)) {
    strike.after = shifted(strike.after, rng);
    return;
  }
  const bool keeps_task = rng.one_in(2);
  const std::vector<std::size_t> places = lines_where([&](const Line& line) {
    return line.value == 0 && is_same_fault(line, strike) &&
           (!keeps_task || line.task == strike.task);
  });
  if (places.empty()) return;
  const auto here =
      static_cast<std::size_t>(std::ranges::lower_bound(places, from) - places.begin());
  const std::size_t distance = any_magnitude(places.size(), rng);
  const std::size_t to =
      places[(rng.one_in(2) ? here + distance - 1 : here + places.size() - distance) %
             places.size()];
  std::vector<Line> details(lines_.begin() + static_cast<std::ptrdiff_t>(from + 1),
                            lines_.begin() + static_cast<std::ptrdiff_t>(end_of_strike(from)));
  for (Line& detail : details) detail.task = lines_[to].task;
  std::swap(strike.value, lines_[to].value);
  lines_.insert(lines_.begin() + static_cast<std::ptrdiff_t>(to + 1), details.begin(),
                details.end());
}

// Each fault is as likely as another, however many opportunities it has.
void FaultScript::replace_strike(Rng& rng) {
  const std::vector<std::size_t> open = lines_where(is_passed_up);
  if (open.empty()) return;
  std::vector<Pick> faults;
  for (const std::size_t line : open) {
    if (std::ranges::none_of(faults, std::bind_front(is_same_fault, lines_[line])))
      faults.push_back(lines_[line]);
  }
  const Pick fault = one_of(faults, rng);
  const std::size_t from = one_of(lines_where(is_strike), rng);
  const auto is_place = [&](const Line& it) { return it.value == 0 && is_same_fault(it, fault); };
  Line& line = lines_[one_of(lines_where(is_place), rng)];
  if (line.bound == 0) return;
  line.value = rng.one_in(2) ? 1 + rng.below(line.bound) : any_magnitude(line.bound, rng);
  lines_[from].value = 0;
}

// One fault that lasts longer often does the work of several.
void FaultScript::change_strength(Rng& rng) {
  const std::size_t strike = one_of(lines_where(is_strike), rng);
  const std::size_t index =
      rng.one_in(2) ? strike : strike + rng.below(end_of_strike(strike) - strike);
  Line& line = lines_[index];
  if (index != strike) {
    line.value = rng.up_to(line.bound);
  } else if (line.bound != 0) {
    line.value =
        rng.one_in(2) ? 1 + rng.below(line.bound) : std::min(shifted(line.value, rng), line.bound);
  }
}

// A value may bring about, at no cost, the order of events that a fault was needed for.
void FaultScript::change_input(Rng& rng) {
  std::vector<std::size_t> inputs = lines_where([](const Line& line) {
    return line.kind == ChoiceKind::value || line.kind == ChoiceKind::draw_seed ||
           line.kind == ChoiceKind::waiter || is_action(line);
  });
  if (inputs.empty()) return;
  // Each task is as likely as another, or one that draws all the time would get every change.
  std::set<std::uint64_t> tasks;
  for (const std::size_t line : inputs) tasks.insert(lines_[line].task);
  const std::uint64_t task = one_of(std::vector(tasks.begin(), tasks.end()), rng);
  std::erase_if(inputs, [&](std::size_t line) { return lines_[line].task != task; });
  Line& line = lines_[one_of(inputs, rng)];
  line.value = line.kind == ChoiceKind::action ? 1 + rng.below(line.bound) : rng.up_to(line.bound);
}

}  // namespace heddle::detail
