#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "kernel/execution.hpp"
#include "strategies/pct.hpp"
#include "strategies/pos.hpp"
#include "strategies/random_walk.hpp"

namespace heddle::detail {

/// A point from which a run goes on with another seed and another sampler.
struct BranchPoint {
  enum class Sampler : std::uint8_t { pos, random, pct };

  std::uint32_t position = 0;  ///< How many choices the run has made by then.
  Sampler sampler = Sampler::pos;
  std::uint64_t seed = 0;
};

/// The answer to a choice other than a step.
struct KeptChoice {
  /// Whether answers of this kind are kept. The others follow from the seed alone.
  static constexpr bool is_kept(ChoiceKind kind) {
    return kind != ChoiceKind::step && kind != ChoiceKind::draw_path && !is_sparse(kind);
  }
  static std::uint64_t question_of(TaskId task, ChoiceKind kind, FaultId fault) {
    const std::uint64_t asker = std::uint64_t{task} << 8 | static_cast<std::uint64_t>(kind);
    return kind == ChoiceKind::fault ? asker + fault.hash() : asker;
  }

  /// Each question gets its answers in order, so a change to one leaves the others in place.
  std::uint64_t question = 0;
  std::uint64_t value = 0;
};

/// How a run departs from the sampled one with the same seed.
struct RunChanges {
  std::vector<BranchPoint> branches;  ///< In order.
  std::vector<KeptChoice> answers;    ///< Where these run out, values are drawn.
};

/// Steers like another sampler, but for some changes.
class Variation final : public Strategy {
 public:
  explicit Variation(RandomChoices& random) : random_(random) {}

  /// `first` has begun the run. All three must outlive it.
  void begin_run(Strategy& first, const RunChanges& changes, const Profile& profile);

  void on_ready(TaskState& task) override {
    ++ready_;
    sampler_->on_ready(task);
  }
  TaskState* pick_task(bool all_runnable) override {
    take_due_branches();
    --ready_;
    return sampler_->pick_task(all_runnable);
  }
  bool on_lone_step(TaskState& task) override { return sampler_->on_lone_step(task); }
  // These draw even what an answer replaces, so that the later draws stay as they were.
  std::optional<std::uint64_t> pick_value(ChoiceKind kind, const TaskState& task,
                                          std::uint64_t bound) override;
  std::optional<std::uint64_t> pick_fault(FaultOffer offer, const TaskState& task,
                                          std::uint64_t bound) override;
  std::optional<std::uint64_t> pick_stall(std::optional<double> chance, const TaskState& task,
                                          std::uint64_t bound) override {
    take_due_branches();
    return random_.pick_stall(chance, task, bound);
  }
  Rng* sampling_rng() override { return &random_.rng; }

 private:
  struct Cursor {
    std::uint64_t question;
    std::size_t next;  ///< Where to look for its next answer.
  };

  void take_due_branches() {
    while (!branches_.empty() && current_run->choices.kept().size() >= branches_.front().position)
      take_branch();
  }
  void take_branch();
  std::optional<std::uint64_t> next_answer(std::uint64_t question);

  RandomChoices& random_;
  std::span<const BranchPoint> branches_;  ///< Those that are still to come.
  std::span<const KeptChoice> answers_;
  std::vector<Cursor> cursors_;  ///< Sorted by question.
  const Profile* profile_ = nullptr;
  Strategy* sampler_ = nullptr;
  std::size_t ready_ = 0;
  std::vector<TaskState*> moving_;
  RandomWalk random_walk_{random_};
  Pos pos_{random_};
  Pct pct_{random_};
};

}  // namespace heddle::detail
