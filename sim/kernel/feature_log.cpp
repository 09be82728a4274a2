#include "kernel/feature_log.hpp"

#include <bit>

namespace heddle::detail {
namespace {

constexpr std::uint32_t most_features = 1 << 15;
constexpr std::uint32_t most_accesses = 1 << 13;
constexpr std::uint64_t most_followed_steps = 100'000;

std::uint64_t combine(std::uint64_t one, std::uint64_t other) {
  return (std::rotl(one, 27) ^ other) * golden_gamma + 1;
}

}  // namespace

void FeatureLog::observe(Execution& run, std::uint32_t first_position, bool is_whole_program) {
  run_ = &run;
  first_position_ = first_position;
  has_fresh_memory_ = is_whole_program;
  features_left_ = most_features;
  accesses_left_ = is_whole_program ? most_accesses : 0;
  all_atomics_ = 0;
  tasks_.clear();
  writers_.clear();
  recent_ = {};
  counts_ = {};
  run.features = this;
  run.observers.add(*this);
}

bool FeatureLog::is_spent() const {
  return features_left_ == 0 || run_->steps() >= most_followed_steps;
}

bool FeatureLog::is_open() const {
  return run_->choices.kept().size() >= first_position_ && !is_spent() && !run_->ended();
}

void FeatureLog::on_checkpoint() {
  if (!is_spent()) return;
  run_->features = nullptr;
  run_->observers.remove(*this);
}

void FeatureLog::keep(FeatureKind kind, std::uint64_t key, double score) {
  key = scramble(key + static_cast<std::uint64_t>(kind));
  if (kind != FeatureKind::score && std::exchange(recent_[key % recent_.size()], key) == key)
    return;
  run_->outcome.features.push_back(
      {key, static_cast<std::uint32_t>(run_->choices.kept().size()), kind, score});
}

void FeatureLog::add(FeatureKind kind, std::uint64_t key, double score) {
  if (!is_open()) return;
  --features_left_;
  keep(kind, key, score);
}

void FeatureLog::count(std::uint64_t key) {
  constexpr std::uint64_t each_up_to = 8;
  Count& count = counts_[key * golden_gamma >> 56];
  if (count.key != key) count = {key};
  if (++count.times > 1 && (count.times <= each_up_to || std::has_single_bit(count.times)))
    add(FeatureKind::repeat, combine(key, count.times));
}

void FeatureLog::add_values(const Object& atomic, std::uint64_t before, std::uint64_t after) {
  const TaskState& task = run_->task();
  const std::uint64_t place = state_of(task).place;
  add(FeatureKind::value, combine(combine(place, before), after));
  if (before == after) {
    // Most often a lost race, which a retry follows.
    if (task.pending.op != Op::load) count(combine(place, task.id));
    return;
  }
  // Whatever the order of the changes, equal values give equal sums.
  const std::uint64_t identity = identity_of(atomic);
  all_atomics_ += scramble(combine(identity, after)) - scramble(combine(identity, before));
  add(FeatureKind::atomics, all_atomics_);
}

bool FeatureLog::add_access(std::uint64_t code_offset, std::uint64_t value) {
  if (accesses_left_ == 0 || !is_open()) return false;
  --accesses_left_;
  keep(FeatureKind::code, combine(code_offset, value), 0);
  return true;
}

/// Of an address, only its place in the page is the same in every process.
std::uint64_t FeatureLog::identity_of(const Object& object) const {
  const std::uint64_t key = key_of(object);
  return key >> 48 != 0 ? key : has_fresh_memory_ ? key % 4096 : object.id;
}

FeatureLog::Task& FeatureLog::state_of(const TaskState& task) {
  if (task.id >= tasks_.size()) [[unlikely]]
    tasks_.resize(task.id + 1);
  return tasks_[task.id];
}

void FeatureLog::on_step(const TaskState& task) {
  const PendingStep& step = task.pending;
  Task& self = state_of(task);
  if (accesses_left_ != 0 && !self.tells_accesses && is_open()) {
    self.tells_accesses = true;
    run_->engine.threads->tell_accesses();
  }
  const std::uint64_t what =
      combine(identity_of(*step.object), static_cast<std::uint64_t>(step.op));
  self.place = combine(std::exchange(self.last_step, what), what);
  if (step.object_id == clock_id || step.op == Op::start) return;
  if (step.object_id >= writers_.size()) [[unlikely]]
    writers_.resize(2 * std::size_t{step.object_id});
  Writer& writer = writers_[step.object_id];
  if (writer.task != task.id && writer.place != 0) {
    const std::uint64_t pair = combine(writer.place, self.place);
    add(FeatureKind::order, pair);
    count(pair);
  }
  if (traits(step.op).writes) writer = {task.id, self.place};
}

void FeatureLog::on_choice(const Choice& choice) {
  if (choice.kind == ChoiceKind::fault && choice.value != 0)
    count(combine(choice.fault.hash(), choice.task));
}

}  // namespace heddle::detail
