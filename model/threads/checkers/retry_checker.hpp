#pragma once

#include <cstdint>
#include <heddle/require.hpp>
#include <map>
#include <string>

namespace heddle::model::threads {

/// All attempts with one key get one receipt, and cost what one would.
class RetryChecker {
 public:
  void returned(const std::string& key, std::int64_t amount, std::int64_t receipt) {
    const auto [first, is_new] = receipts_.try_emplace(key, receipt);
    if (is_new) owed_ += amount;
    require(first->second == receipt, "idempotent", "{} was charged twice, with receipts {} and {}",
            key, first->second, receipt);
  }

  /// Checks the total that was paid. No payment may be under way.
  void finish(std::int64_t paid) const {
    require(paid == owed_, "idempotent", "{} was paid, but one payment for each key makes {}", paid,
            owed_);
  }

 private:
  std::map<std::string, std::int64_t> receipts_;
  std::int64_t owed_ = 0;
};

}  // namespace heddle::model::threads
