#pragma once

#include <cstdint>
#include <heddle/require.hpp>
#include <string>
#include <utility>

#include "threads/bank.hpp"

namespace heddle::model::threads {

/// Each balance is the opening one, plus and minus the transfers that reported success.
class TransferChecker {
 public:
  explicit TransferChecker(Balances opening) : expected_(std::move(opening)) {}

  void moved(const std::string& from, const std::string& to, std::int64_t amount) {
    expected_[from] -= amount;
    expected_[to] += amount;
  }

  /// Checks the final balances. No transfer may be under way.
  void finish(const Balances& balances) const {
    for (const auto& [name, expected] : expected_) {
      require(balances.at(name) == expected, "no_lost_update",
              "account {} holds {}, but its transfers leave {}", name, balances.at(name), expected);
    }
  }

 private:
  Balances expected_;
};

}  // namespace heddle::model::threads
