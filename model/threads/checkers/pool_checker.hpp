#pragma once

#include <algorithm>
#include <cstddef>
#include <heddle/require.hpp>
#include <set>

namespace heddle::model::threads {

/// Knows which connections are out on loan.
class PoolChecker {
 public:
  /// One loan, for as long as this lives.
  class Loan {
   public:
    Loan(PoolChecker& checker, std::size_t connection)
        : checker_(checker), connection_(connection) {
      checker_.lend(connection_);
    }
    Loan(const Loan&) = delete;
    Loan& operator=(const Loan&) = delete;
    ~Loan() { checker_.lent_.erase(connection_); }

   private:
    PoolChecker& checker_;
    std::size_t connection_;
  };

  explicit PoolChecker(std::size_t size) : size_(size) {}

  [[nodiscard]] std::size_t in_use() const { return lent_.size(); }
  [[nodiscard]] std::size_t most_in_use() const { return most_; }

 private:
  void lend(std::size_t connection) {
    require(lent_.insert(connection).second, "pool_bound", "two threads hold connection {}",
            connection);
    require(lent_.size() <= size_, "pool_bound", "{} connections are in use, in a pool of {}",
            lent_.size(), size_);
    most_ = std::max(most_, lent_.size());
  }

  std::size_t size_;
  std::set<std::size_t> lent_;
  std::size_t most_ = 0;
};

}  // namespace heddle::model::threads
