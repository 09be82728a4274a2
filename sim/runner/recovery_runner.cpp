#include "runner/recovery_runner.hpp"

#include <algorithm>
#include <iterator>

namespace heddle::detail {
namespace {

template <class Items>
void append(Items& to, Items& more) {
  std::ranges::move(more, std::back_inserter(to));
}

template <class T>
std::span<T> without_first(std::span<T> items, std::size_t count) {
  return items.subspan(std::min(count, items.size()));
}

/// With unsigned numbers, a negative shift works too.
void shift_tasks(std::span<Choice> choices, TaskId shift) {
  for (Choice& choice : choices) {
    choice.task += shift;
    if (choice.kind == ChoiceKind::step) choice.bound = static_cast<TaskId>(choice.bound + shift);
  }
}

/// Objects are numbered anew in each boot, so each begins with the same step on the same object.
std::span<const Choice> first_boot_of(std::span<const Choice> choices) {
  const auto begins_boot = [&](const Choice& choice) {
    return choice.kind == ChoiceKind::step && choice.op == Op::start &&
           choice.value == choices.front().value;
  };
  return {choices.begin(), std::ranges::find_if(without_first(choices, 1), begins_boot)};
}

/// Makes the numbers in the result of a boot count from the start of the run.
void renumber(RunResult& part, const Boot& boot, std::uint32_t backtraces_before) {
  Outcome& outcome = part.outcome;
  const auto shift_backtrace = [&](std::uint32_t& index) {
    if (index != 0) index += backtraces_before;
  };
  shift_tasks(outcome.choices, boot.tasks_before);
  shift_backtrace(outcome.backtrace);
  for (std::vector<TaskActivity>* activities : {&outcome.culprits, &outcome.stacks}) {
    for (TaskActivity& activity : *activities) {
      activity.task += boot.tasks_before;
      if (activity.waits_for) *activity.waits_for += boot.tasks_before;
      if (activity.step != 0) activity.step += boot.steps_before;
      shift_backtrace(activity.backtrace);
      for (Mention& mention : activity.mentions) shift_backtrace(mention.backtrace);
    }
  }
  if (part.divergence) part.divergence->step += boot.steps_before;
  if (!part.journal) return;
  for (JournalEntry& entry : part.journal->entries) {
    entry.step += boot.steps_before;
    entry.task += boot.tasks_before;
    if (entry.woken_by != 0) entry.woken_by += boot.steps_before;
    if (entry.message != 0) entry.message += boot.steps_before;
    shift_backtrace(entry.backtrace);
    for (Mention& mention : entry.mentions) shift_backtrace(mention.backtrace);
  }
  for (Mention& mention : part.journal->failure_mentions) shift_backtrace(mention.backtrace);
  for (Plot& plot : part.journal->plots) {
    for (auto& point : plot.points) point.first += boot.steps_before;
  }
}

/// The later one has the verdict.
void join(Outcome& whole, Outcome later) {
  std::swap(whole, later);
  Outcome& earlier = later;
  const auto prepend = [](auto& to, auto& first) {
    append(first, to);
    to = std::move(first);
  };
  if (earlier.forgotten.count != 0 || whole.forgotten.count != 0) {
    const std::uint64_t digest = derive(earlier.digest(), whole.digest());
    whole.forgotten = {{digest, 0}, earlier.steps + whole.steps};
    whole.choices.clear();
  } else {
    prepend(whole.choices, earlier.choices);
  }
  whole.steps += earlier.steps;
  prepend(whole.tasks, earlier.tasks);
  prepend(whole.output, earlier.output);
  append(whole.uninstrumented, earlier.uninstrumented);
  for (const auto& [name, reached] : earlier.situations)
    situation_named(whole.situations, name).reached |= reached;
  for (const auto& [name, reached] : earlier.reach.faults)
    situation_named(whole.reach.faults, name).reached |= reached;
  whole.hurried |= earlier.hurried;
  whole.new_extra_steps.add(earlier.new_extra_steps);
  whole.power_points.add(earlier.power_points);
  whole.losses += earlier.losses;
}

void join(Journal& whole, Journal& later, Nanos time_before) {
  for (JournalEntry& entry : later.entries) entry.elapsed += time_before;
  append(whole.entries, later.entries);
  append(whole.plots, later.plots);
  append(whole.task_names, later.task_names);
  append(whole.backtraces, later.backtraces);
  whole.is_inspecting = later.is_inspecting;
  whole.failure_mentions = std::move(later.failure_mentions);
}

/// Tasks and objects keep the numbers of their boot, since no step races with one of another boot.
void join(Exploration& whole, Exploration& later) {
  whole.boot_ends.push_back(whole.steps.size() - 1);
  if (later.diverged_at) whole.diverged_at = whole.steps.size() + *later.diverged_at;
  for (const std::size_t node : later.node_of_step)
    whole.node_of_step.push_back(whole.depth + node);
  whole.depth += later.depth;
  append(whole.new_nodes, later.new_nodes);
  append(whole.steps, later.steps);
  if (!later.omission.empty()) whole.omission = later.omission;
  whole.rng = later.rng;
}

void join(RunResult& whole, RunResult& later, const Boot& boot, Nanos time_before) {
  renumber(later, boot,
           whole.journal ? static_cast<std::uint32_t>(whole.journal->backtraces.size()) : 0);
  join(whole.outcome, std::move(later.outcome));
  if (whole.journal && later.journal) join(*whole.journal, *later.journal, time_before);
  whole.divergence = std::move(later.divergence);
  if (whole.exploration && later.exploration) {
    join(*whole.exploration, *later.exploration);
  } else {
    whole.exploration.reset();
  }
}

}  // namespace

RunResult& RecoveryRunner::run(const Request& request) {
  if (!rules().recover) return inner_.run(request);
  joined_ = {};
  boot_ = {};
  remains_.reset();
  for (Nanos time = 0;;) {
    RunResult& part = std::visit(
        [&](const auto& whole) -> RunResult& { return make_boot(whole, request.detail); },
        request.choices);
    if (boot_.number == 0) {
      joined_ = std::move(part);
    } else {
      join(joined_, part, boot_, time);
    }
    Outcome& outcome = joined_.outcome;
    if (!outcome.remains || joined_.divergence) return joined_;
    remains_ = std::exchange(outcome.remains, std::nullopt);
    time += remains_->elapsed + time_to_boot;
    boot_ = {boot_.number + 1, &*remains_, outcome.steps,
             static_cast<TaskId>(outcome.tasks.size())};
  }
}

RunResult& RecoveryRunner::make_boot(SampledRun whole, Detail detail) {
  const PowerPoints& points = whole.expected_points;
  boot_.expected_points = boot_.number == 0 ? points.in_first_boot : points.in_recovery;
  if (boot_.number != 0) {
    whole.seed = derive(whole.seed, boot_.number);
    // The other samplers would need a profile of the recovery.
    const bool is_walk =
        whole.sampler == SamplerKind::random || whole.sampler == SamplerKind::pilot;
    whole.sampler = is_walk ? SamplerKind::random : SamplerKind::pos;
  }
  RunResult& part = inner_.run({whole, detail, &boot_});
  // A boot that is short enough to be kept always is, so that a run's digest never varies.
  if (part.outcome.forgotten.count == 0 || part.outcome.steps > longest_recorded_run) return part;
  whole.may_forget_choices = false;
  return inner_.run({whole, detail, &boot_});
}

RunResult& RecoveryRunner::make_boot(const ReplayedRun& whole, Detail detail) {
  const std::span<const Choice> rest = without_first(whole.choices, joined_.outcome.choices.size());
  const std::span<const Choice> own = first_boot_of(rest);
  std::vector<Choice> choices(own.begin(), own.end());
  shift_tasks(choices, -boot_.tasks_before);
  RunResult& part = inner_.run(
      {ReplayedRun{choices, without_first(whole.tasks, boot_.tasks_before), whole.variables},
       detail, &boot_});
  const Outcome& outcome = part.outcome;
  if (own.size() < rest.size() && !outcome.remains && !outcome.failed() && !part.divergence)
    part.divergence = {outcome.steps, "the power fails", "the run has ended"};
  return part;
}

// A plan names tasks by their keys, which differ from boot to boot.
RunResult& RecoveryRunner::make_boot(const GuidedRun& whole, Detail detail) {
  return inner_.run({whole, detail, &boot_});
}

RunResult& RecoveryRunner::make_boot(ExhaustiveRun whole, Detail detail) {
  if (joined_.exploration) {
    whole.path = without_first(whole.path, joined_.exploration->depth);
    whole.rng = joined_.exploration->rng;
  }
  return inner_.run({whole, detail, &boot_});
}

}  // namespace heddle::detail
