#include <heddle/require.hpp>

#include "checkers/checker.hpp"

namespace heddle::detail {
namespace {

class FifoChecker final : public Checker {
 public:
  using Checker::Checker;

  void began(const Call& call, LogicalTime now) override {
    if (call.kind == CallKind::get) newest_at_start_[now] = newest_taken_;
  }

  void returned(const Call& call, LogicalTime /*now*/, const ItemsInside& inside) override {
    if (call.kind != CallKind::get) return;
    const auto newest = std::move(newest_at_start_.extract(call.began).mapped());
    if (!call.arrival) return;
    require_in_order(*call.arrival, newest.get());
    if (!newest_taken_ || call.arrival->began > newest_taken_->began) newest_taken_ = call.arrival;

    // Older items that seem to be inside may have been taken by other gets, one by each at most.
    std::uint64_t other_gets = newest_at_start_.size() + failed_gets_;
    for (const auto& [returned, older] : inside) {
      if (returned > call.arrival->began) break;
      if (other_gets-- != 0) continue;
      require(false, property_, "{} was put before {}, but {} was taken first", older->item,
              call.item, call.item);
      break;
    }
  }

  void gave_up(const Call& call, LogicalTime /*now*/) override {
    if (call.kind != CallKind::get) return;
    newest_at_start_.erase(call.began);
    ++failed_gets_;
  }

  void left(const Call& call) override {
    if (call.arrival) require_in_order(*call.arrival, newest_taken_.get());
  }

 private:
  void require_in_order(const PutRecord& item, const PutRecord* taken_earlier) const {
    if (taken_earlier == nullptr || item.has_equal_item) return;
    require(item.returned > taken_earlier->began, property_,
            "{} was put before {}, but {} was taken first", item.item, taken_earlier->item,
            taken_earlier->item);
  }

  /// Of the items taken so far, the one whose put began last.
  std::shared_ptr<PutRecord> newest_taken_;
  /// The value of `newest_taken_` when each open get began.
  std::map<LogicalTime, std::shared_ptr<PutRecord>> newest_at_start_;
  /// Each failed get may have dropped an item, which breaks exactly_once but not this property.
  std::uint64_t failed_gets_ = 0;
};

}  // namespace

std::unique_ptr<Checker> fifo_checker(std::string property) {
  return std::make_unique<FifoChecker>(std::move(property));
}

}  // namespace heddle::detail
