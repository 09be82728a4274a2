#include "meters/journal.hpp"

namespace heddle::model {

// Slots are reused after a checkpoint, so each entry is stored with its sequence number.
void Journal::append(const Entry& entry) {
  entries_.write(handled_ - checkpointed_, {handled_, entry});
}

void Journal::commit(const std::function<Entry()>& describe, const std::function<void()>& handle) {
  // Subscribers may come and go while the disk works.
  for (bool current = false; !current;) {
    const Entry entry = describe();
    append(entry);
    entries_.sync();
    const Entry now = describe();
    current = entry.for_watch == now.for_watch && entry.for_usage == now.for_usage;
  }
  mark_handled();
  handle();
}

void Journal::checkpoint_if_due(std::size_t size, const std::function<WorkerState()>& state) {
  if (handled_ - checkpointed_ < 16 + 4 * size) return;
  checkpoints_.write(0, {handled_, state()});
  checkpoints_.sync();
  checkpointed_ = handled_;
}

Journal::Contents Journal::read() {
  auto [checkpointed, state] = checkpoints_.read(0).value_or(std::pair(0, WorkerState()));
  checkpointed_ = checkpointed;
  Contents contents{std::move(state), {}};
  for (auto& [slot, numbered] : entries_.read_all()) {
    if (numbered.first == checkpointed_ + slot && numbered.first < handled_)
      contents.entries.push_back(std::move(numbered.second));
  }
  return contents;
}

}  // namespace heddle::model
