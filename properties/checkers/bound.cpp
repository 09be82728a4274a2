#include <algorithm>
#include <heddle/require.hpp>

#include "checkers/checker.hpp"

namespace heddle::detail {
namespace {

class BoundChecker final : public Checker {
 public:
  BoundChecker(std::string property, std::uint64_t bound)
      : Checker(std::move(property)), bound_(bound) {}

  void began(const Call& call, LogicalTime /*now*/) override { open_gets_ += is_get(call); }
  void gave_up(const Call& call, LogicalTime /*now*/) override { open_gets_ -= is_get(call); }

  void returned(const Call& call, LogicalTime /*now*/, const ItemsInside& inside) override {
    open_gets_ -= is_get(call);
    // A get that has not returned may have taken its item already.
    const std::uint64_t at_least =
        inside.size() - std::min<std::uint64_t>(inside.size(), open_gets_);
    require(at_least <= bound_, property_, "expected at most {} items inside, but there are {}",
            bound_, at_least);
  }

 private:
  static std::uint64_t is_get(const Call& call) { return call.kind == CallKind::get ? 1 : 0; }

  std::uint64_t bound_;
  std::uint64_t open_gets_ = 0;
};

}  // namespace

std::unique_ptr<Checker> bound_checker(std::string property, std::uint64_t bound) {
  return std::make_unique<BoundChecker>(std::move(property), bound);
}

}  // namespace heddle::detail
