#include "strategies/variation.hpp"

#include <algorithm>

namespace heddle::detail {

void Variation::begin_run(Strategy& first, const RunChanges& changes, const Profile& profile) {
  branches_ = changes.branches;
  answers_ = changes.answers;
  cursors_.clear();
  profile_ = &profile;
  sampler_ = &first;
  ready_ = 0;
}

void Variation::take_branch() {
  const BranchPoint branch = branches_.front();
  branches_ = branches_.subspan(1);
  moving_.clear();
  while (moving_.size() < ready_) moving_.push_back(sampler_->pick_task(true));
  random_.reseed(branch.seed);
  if (FaultSource* faults = current_run->faults) faults->reseed(branch.seed);
  if (branch.sampler == BranchPoint::Sampler::pos) {
    pos_.begin_run();
    sampler_ = &pos_;
  } else if (branch.sampler == BranchPoint::Sampler::pct) {
    pct_.begin_run(*profile_);
    sampler_ = &pct_;
  } else {
    random_walk_.begin_run();
    sampler_ = &random_walk_;
  }
  for (TaskState* task : moving_) sampler_->on_ready(*task);
}

std::optional<std::uint64_t> Variation::next_answer(std::uint64_t question) {
  auto cursor = std::ranges::lower_bound(cursors_, question, {}, &Cursor::question);
  if (cursor == cursors_.end() || cursor->question != question)
    cursor = cursors_.insert(cursor, {question, 0});
  while (cursor->next < answers_.size()) {
    if (const KeptChoice& answer = answers_[cursor->next++]; answer.question == question)
      return answer.value;
  }
  return std::nullopt;
}

std::optional<std::uint64_t> Variation::pick_value(ChoiceKind kind, const TaskState& task,
                                                   std::uint64_t bound) {
  take_due_branches();
  const std::uint64_t drawn = random_.pick_value(kind, task, bound);
  if (!KeptChoice::is_kept(kind)) return drawn;
  return std::min(next_answer(KeptChoice::question_of(task.id, kind, {})).value_or(drawn), bound);
}

std::optional<std::uint64_t> Variation::pick_fault(FaultOffer offer, const TaskState& task,
                                                   std::uint64_t bound) {
  take_due_branches();
  const std::uint64_t drawn = random_.pick_fault(offer, task, bound);
  const auto answer = next_answer(KeptChoice::question_of(task.id, ChoiceKind::fault, offer.fault));
  return offer.chance == 0 ? drawn : std::min(answer.value_or(drawn), bound);
}

}  // namespace heddle::detail
