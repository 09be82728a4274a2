#include <algorithm>
#include <deque>
#include <heddle/history.hpp>
#include <stdexcept>

#include "checkers/checker.hpp"
#include "kernel/execution.hpp"

namespace heddle {
namespace detail {

/// Pairs gets with puts, and tells the checkers. It keeps only open calls and items inside.
struct HistoryState {
  /// Of several equal items, the one whose put returned first is taken to leave first.
  std::shared_ptr<PutRecord> take(const std::string& item) {
    const auto found = untaken.find(item);
    if (found == untaken.end()) return nullptr;
    std::shared_ptr<PutRecord> arrival = found->second.front();
    if (arrival->returned == not_yet) {
      arrival = *std::ranges::min_element(found->second, {}, &PutRecord::returned);
    }
    forget(arrival);
    arrival->taken = true;
    inside.erase(arrival->returned);
    return arrival;
  }

  void forget(const std::shared_ptr<PutRecord>& arrival) {
    auto& equals = untaken[arrival->item];
    equals.erase(std::ranges::find(equals, arrival));
    if (equals.empty()) untaken.erase(arrival->item);
  }

  /// A get that was paired with one of two equal open puts may have had the other's item. This
  /// swaps the pairing, if `arrival` has such a twin.
  void swap_with_open_equal(const std::shared_ptr<PutRecord>& arrival) {
    if (!arrival->has_equal_item) return;
    for (const auto& [began, call] : open) {
      const auto& twin = call.arrival;
      if (!twin || twin->item != arrival->item || twin->taken == arrival->taken) continue;
      std::swap(twin->taken, arrival->taken);
      twin->has_equal_item = true;
      untaken[arrival->item].push_back(twin->taken ? arrival : twin);
      forget(twin->taken ? twin : arrival);
      return;
    }
  }

  void finish_call(LogicalTime began, const std::string* item) {
    Call call = std::move(open.extract(began).mapped());
    tick();
    if (item != nullptr) {
      call.item = *item;
      call.arrival = take(*item);
    } else if (call.kind == CallKind::put) {
      call.arrival->returned = now;
      if (!call.arrival->taken) swap_with_open_equal(call.arrival);
      if (!call.arrival->taken) {
        inside.emplace(now, call.arrival);
        // Among equal items, those whose put has returned stay in the order in which it did.
        auto& equals = untaken[call.arrival->item];
        equals.erase(std::find(equals.rbegin(), equals.rend(), call.arrival).base() - 1);
        equals.push_back(call.arrival);
      }
    }
    for (const auto& checker : checkers) checker->returned(call, now, inside);
  }

  /// The order of beginnings and ends is what the checkers judge, so it is shared state.
  LogicalTime tick() {
    if (current_run != nullptr) current_run->touch(object, true);
    return ++now;
  }

  Object object{"history", nullptr};
  LogicalTime now = 0;
  std::map<LogicalTime, Call> open;
  std::map<std::string, std::deque<std::shared_ptr<PutRecord>>> untaken;
  ItemsInside inside;
  std::vector<std::unique_ptr<Checker>> checkers;
};

OpenCall::OpenCall(HistoryState& state, CallKind kind, std::string item)
    : state_(state), began_(state.tick()) {
  Call& call = state.open[began_] = {kind, began_};
  if (kind == CallKind::put) {
    call.arrival = std::make_shared<PutRecord>(PutRecord{std::move(item), began_});
    auto& equals = state.untaken[call.arrival->item];
    if (!equals.empty()) {
      call.arrival->began = equals.back()->began;
      call.arrival->has_equal_item = equals.back()->has_equal_item = true;
    }
    equals.push_back(call.arrival);
  }
  for (const auto& checker : state.checkers) checker->began(call, began_);
}

OpenCall::~OpenCall() {
  if (!open_) return;
  const Call call = std::move(state_.open.extract(began_).mapped());
  state_.tick();
  if (call.arrival && call.arrival->taken) state_.swap_with_open_equal(call.arrival);
  if (call.arrival && !call.arrival->taken) state_.forget(call.arrival);
  for (const auto& checker : state_.checkers) checker->gave_up(call, state_.now);
}

void OpenCall::returned() {
  open_ = false;
  state_.finish_call(began_, nullptr);
}

void OpenCall::returned_with(const std::string& item) {
  open_ = false;
  state_.finish_call(began_, &item);
}

}  // namespace detail

History::History() : state_(std::make_unique<detail::HistoryState>()) {}

History::~History() = default;

History& History::add(std::unique_ptr<detail::Checker> checker) {
  if (state_->now != 0) throw std::logic_error("heddle::History: turn checks on before any call");
  state_->checkers.push_back(std::move(checker));
  return *this;
}

History& History::check_fifo(std::string property) {
  return add(detail::fifo_checker(std::move(property)));
}

History& History::check_bound(std::uint64_t most, std::string property) {
  return add(detail::bound_checker(std::move(property), most));
}

History& History::check_exactly_once(std::string property) {
  return add(detail::exactly_once_checker(std::move(property)));
}

History& History::check_join_after_acks(std::string property) {
  return add(detail::join_checker(std::move(property)));
}

void History::leave(const std::string& item) {
  const detail::Call call{detail::CallKind::get, ++state_->now, state_->take(item), item};
  for (const auto& checker : state_->checkers) checker->left(call);
}

void History::close() {
  for (const auto& checker : state_->checkers) checker->finished(state_->inside);
}

}  // namespace heddle
