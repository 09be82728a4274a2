#include <heddle/require.hpp>

#include "checkers/checker.hpp"

namespace heddle::detail {
namespace {

class JoinChecker final : public Checker {
 public:
  using Checker::Checker;

  void began(const Call& call, LogicalTime now) override {
    change(now, call.kind == CallKind::ack ? -1 : 0);
  }
  void gave_up(const Call& call, LogicalTime now) override {
    change(now, call.kind == CallKind::ack ? 1 : 0);
  }
  void returned(const Call& call, LogicalTime now, const ItemsInside& /*inside*/) override {
    change(now, call.kind == CallKind::put ? 1 : 0);
    require(call.kind != CallKind::join || last_zero_ >= call.began, property_,
            "expected join to wait for every ack, but it returned with {} unfinished", unfinished_);
  }

 private:
  void change(LogicalTime now, std::int64_t by) {
    unfinished_ += by;
    if (unfinished_ <= 0) last_zero_ = now;
  }

  /// The least that the count can be: puts that have returned, less acks that have begun.
  std::int64_t unfinished_ = 0;
  LogicalTime last_zero_ = 0;
};

}  // namespace

std::unique_ptr<Checker> join_checker(std::string property) {
  return std::make_unique<JoinChecker>(std::move(property));
}

}  // namespace heddle::detail
