#include <heddle/require.hpp>

#include "checkers/checker.hpp"

namespace heddle::detail {
namespace {

class ExactlyOnceChecker final : public Checker {
 public:
  using Checker::Checker;

  void returned(const Call& call, LogicalTime /*now*/, const ItemsInside& /*inside*/) override {
    require_failed_puts_not_taken();
    require(call.kind != CallKind::get || call.arrival, property_,
            "{} came out more often than it was put", call.item);
  }

  void gave_up(const Call& call, LogicalTime /*now*/) override {
    if (call.arrival && call.arrival->taken) taken_despite_failed_put_ = call.arrival;
  }

  void left(const Call& call) override {
    require(call.arrival != nullptr, property_,
            "{} is still inside, though it was taken or its put failed", call.item);
  }

  void finished(const ItemsInside& lost) override {
    require_failed_puts_not_taken();
    if (lost.empty()) return;
    require(false, property_, "{} was put, but was never taken and is not inside ({} lost in all)",
            lost.begin()->second->item, lost.size());
  }

 private:
  void require_failed_puts_not_taken() const {
    if (taken_despite_failed_put_)
      require(false, property_, "{} came out, though its put failed",
              taken_despite_failed_put_->item);
  }

  std::shared_ptr<PutRecord> taken_despite_failed_put_;
};

}  // namespace

std::unique_ptr<Checker> exactly_once_checker(std::string property) {
  return std::make_unique<ExactlyOnceChecker>(std::move(property));
}

}  // namespace heddle::detail
