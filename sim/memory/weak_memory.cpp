#include "memory/weak_memory.hpp"

#include <array>

#include "kernel/choosing.hpp"
#include "memory/stale_note.hpp"

namespace heddle::detail {
namespace {

constexpr std::memory_order seq_cst = std::memory_order_seq_cst;
/// How often a task may read one store after there is a newer one, so that a spin loop ends.
constexpr std::uint32_t most_stale_reads = 3;
constexpr std::size_t most_histories = 128;

/// Whether a read leaves some sequentially consistent operation of the writer's free to come after
/// the reader's next one.
bool is_weak(std::memory_order store, std::memory_order read) {
  return !releases(store) || !acquires(read) || (store == seq_cst) != (read == seq_cst);
}

}  // namespace

template <class Visit>
void WeakMemory::each_history(Visit visit) {
  std::size_t kept = 0;
  for (StoreHistory*& history : std::span(histories_).first(in_use_)) {
    history->drop_expired(run.now());
    visit(*history);
    if (history->size() > 1) {
      std::swap(histories_[kept++], history);
    } else {
      history->owner = nullptr;
    }
  }
  in_use_ = kept;
}

void WeakMemory::fence(TaskMemory& self, std::memory_order order) {
  const bool is_ordered = order == seq_cst && keeps_histories();
  if (is_ordered) run.step(all_atomics, Op::fence);
  if (acquires(order)) self.acquire(self.seen_relaxed);
  if (is_ordered && !run.watches.active()) {
    each_history([&](StoreHistory& history) {
      PastStore& newest = history[history.newest_seen(self, UINT64_MAX)];
      newest.order_by(total_order.next_number());
      newest.show_to(self);
    });
    total_order.seal();
  }
  if (self.ignoring.synchronisation != 0) flush(self);
  if (releases(order)) self.release(self.at_release_fence);
}

void WeakMemory::flush(const TaskMemory& self) {
  if (!keeps_histories() || run.watches.active()) return;
  run.touch(all_atomics, true);
  each_history(
      [&](StoreHistory& history) { history.drop_before(history.newest_seen(self, UINT64_MAX)); });
  total_order.seal();
}

void WeakMemory::flush_all() {
  if (!keeps_histories() || run.watches.active()) return;
  run.touch(all_atomics, true);
  each_history([&](StoreHistory& history) { history.drop_before(history.latest()); });
  total_order.seal();
}

void WeakMemory::drop_unbuffered(StoreHistory& history) const {
  const auto is_buffered = [&](const PastStore& store) {
    const Moment& made = store.origin.moment;
    return store.sightings.size() == 1 && store.ordered_by == UINT64_MAX &&
           before_barriers_[made.slot] < made.time;
  };
  std::size_t place = history.latest();
  while (place != 0 && is_buffered(history[place])) --place;
  history.drop_before(place);
}

StoreHistory* WeakMemory::history_of(const AtomicPast& past) const {
  if (past.history == nullptr || past.history->owner != &past) return nullptr;
  past.history->drop_expired(run.now());
  return past.history;
}

StoreHistory& WeakMemory::begin_history(AtomicPast& past) {
  if (in_use_ == most_histories) {
    std::rotate(histories_.begin(), histories_.begin() + 1, histories_.end());
  } else if (in_use_++ == histories_.size()) {
    histories_.push_back(
        std::pmr::polymorphic_allocator<>(&memory_).new_object<StoreHistory>(memory_));
  }
  StoreHistory& history = *histories_[in_use_ - 1];
  history.drop_before(history.size());
  history.insert(0).origin = past.latest;
  history.owner = &past;
  past.history = &history;
  return history;
}

PlacedAccess::PlacedAccess(WeakMemory& memory, TaskMemory& self, const AtomicParts& atomic,
                           const AtomicAccess& access, bool may_be_stale)
    : memory_(memory), self_(self), atomic_(atomic), access_(access), released_(&atomic.released) {
  Execution& run = memory.run;
  if (run.rules.weak_atomics == WeakAtomics::none || run.watches.active() || run.ended()) return;
  if (!memory.keeps_histories()) {
    run.outcome.new_extra_steps.stale_reads |= could_be_stale();
    return;
  }
  run.touch(memory.all_atomics, false);
  // What it reads bounds what the next such operation may.
  if (access.order == seq_cst || access.failure_order == seq_cst) run.touch(atomic.object, true);
  const bool may_write = access.op == Op::store || access.op == Op::update;
  if (self.ignoring.synchronisation != 0) {
    // The order that it makes is kept from the clocks, so it must hold without them.
    if (may_write) memory.flush(self);
    atomic.past.drop_history();
    return;
  }
  is_followed_ = true;
  history_ = memory.history_of(atomic.past);
  // A task that is alone has no readers but those that it will start.
  if (history_ == nullptr && may_write && run.tasks.unfinished_count() > 1)
    history_ = &memory.begin_history(atomic.past);
  if (history_ == nullptr) return;
  place_ = history_->latest();
  (*history_)[place_].bytes.assign(bytes().begin(), bytes().end());
  if (place_ != 0 && may_be_stale) pick_place();
}

/// Whether a history would offer it a choice.
bool PlacedAccess::could_be_stale() const {
  const AtomicPast& past = atomic_.past;
  if (access_.order == seq_cst && access_.failure_order == seq_cst &&
      past.latest.order == seq_cst && memory_.total_order.last_weak_read() < past.latest.step)
    return false;
  const bool may_only_read = access_.op == Op::load || access_.expected != nullptr;
  return self_.ignoring.synchronisation == 0 &&
         !(may_only_read ? past.latest.moment : past.last_plain_store).is_known_to(self_);
}

/// For a place that the task could take with a relaxed load.
bool PlacedAccess::may_take(std::size_t place) const {
  const PastStore& store = (*history_)[place];
  const bool writes = access_.expected != nullptr
                          ? access_.equal(store.bytes.data(), access_.expected, access_.size)
                          : access_.op != Op::load;
  if (writes ? !history_->has_room_after(place) : store.stale_reads_by(self_) >= most_stale_reads)
    return false;
  const TotalOrder& total_order = memory_.total_order;
  return order(writes) != seq_cst ||
         (place >= history_->newest_seen(self_, total_order.first_number()) &&
          total_order.allows(bounds_at(place, writes)));
}

TotalOrder::Bounds PlacedAccess::bounds_at(std::size_t place, bool writes) const {
  return memory_.total_order.bounds_of(self_, atomic_.object.id, writes, history_, place,
                                       atomic_.past.latest);
}

void PlacedAccess::pick_place() {
  StoreHistory& history = *history_;
  std::array<std::size_t, StoreHistory::most_stores> places{history.latest()};
  std::size_t older = 0;
  for (std::size_t place = history.latest(), oldest = history.newest_seen(self_);
       place-- > oldest;) {
    if (may_take(place)) places[++older] = place;
  }
  if (older != 0) place_ = places[choose_stale(memory_.run, older)];
  if (place_ == history.latest()) return;
  std::ranges::copy(history[place_].bytes, bytes().begin());
  released_ = &history[place_].released;
}

void PlacedAccess::commit(bool wrote) {
  Execution& run = memory_.run;
  wrote_ = wrote;
  const bool is_seq_cst = order(wrote) == seq_cst;
  if (is_followed_ && is_seq_cst) bounds_ = bounds_at(place_, wrote);
  if (access_.op != Op::store && self_.ignoring.synchronisation == 0) {
    (acquires(order(wrote)) ? self_.clock : self_.seen_relaxed).join(*released_);
    if (const StoreOrigin& source = origin_at_place();
        source.step != 0 && source.moment.task != self_.id && is_weak(source.order, order(wrote)))
      memory_.total_order.note_weak_read(run.boot->steps_before + run.steps());
  }
  const bool is_stale = history_ != nullptr && place_ != history_->latest();
  if (is_stale && run.recording()) [[unlikely]]
    note_stale_access(run, atomic_.object, access_, wrote, *history_, place_);
  if (wrote) {
    add_store({Moment(self_), run.recording() ? run.journal->backtrace_of(self_.task) : 0,
               run.boot->steps_before + run.steps(), access_.order});
  }
  if (history_ == nullptr) return;
  PastStore& store = (*history_)[place_];
  store.show_to(self_).stale_reads += is_stale && !wrote ? 1 : 0;
  if (is_seq_cst) store.order_by(memory_.total_order.next_number());
  if (is_stale) std::ranges::copy((*history_)[history_->latest()].bytes, bytes().begin());
}

void PlacedAccess::add_store(const StoreOrigin& origin) {
  const bool is_update = access_.op == Op::update;
  const bool is_latest = history_ == nullptr || place_ == history_->latest();
  if (is_latest) atomic_.past.latest = origin;
  if (!is_update) atomic_.past.last_plain_store = origin.moment;
  if (history_ != nullptr) {
    VectorClock& earlier = (*history_)[place_].released;
    PastStore& store = history_->insert(++place_);
    store.origin = origin;
    store.made_at = memory_.run.now();
    store.is_update = is_update;
    if (is_latest) {
      earlier.clear();
      earlier.join(atomic_.released);
    } else {
      store.bytes.assign(bytes().begin(), bytes().end());
      store.released.join(earlier);
      released_ = &store.released;
    }
  }
  // Only a read-modify-write continues a release sequence.
  if (!is_update && self_.ignoring.synchronisation == 0) released_->clear();
}

void PlacedAccess::release() {
  if (wrote_ && self_.ignoring.synchronisation == 0)
    releases(access_.order) ? self_.release(*released_) : released_->join(self_.at_release_fence);
  if (is_followed_ && order(wrote_) == seq_cst)
    memory_.total_order.add(self_, atomic_.object.id, origin_at_place().step, wrote_, bounds_);
  if (is_followed_ && (order(wrote_) == seq_cst || access_.op == Op::update))
    memory_.note_barrier(self_);
}

}  // namespace heddle::detail
