#pragma once

#include <cstddef>
#include <cstdint>
#include <heddle/clock.hpp>
#include <heddle/history.hpp>
#include <memory>
#include <optional>
#include <string>

#include "threads/checkers/exclusion_checker.hpp"
#include "threads/checkers/isolation_checker.hpp"
#include "threads/checkers/pool_checker.hpp"
#include "threads/checkers/retry_checker.hpp"
#include "threads/checkers/snapshot_checker.hpp"
#include "threads/checkers/transfer_checker.hpp"
#include "threads/checkers/update_checker.hpp"
#include "threads/settings.hpp"

namespace heddle::model::threads {

/// One of each pattern, with every call recorded and checked. The patterns share nothing.
class Patterns {
 public:
  explicit Patterns(const Settings& settings);

  /// Returns the count that its last increment made.
  std::int64_t increment(std::optional<std::int64_t> times);
  void lock();
  void unlock();
  /// Holds a connection for `hold`, and then throws `error` if there is one.
  void query(std::optional<Clock::duration> hold, const std::optional<std::string>& error);
  void produce(const std::string& item);
  std::string consume();
  std::int64_t increment_local();
  void publish(const Table& table);
  Table read();
  bool transfer(const std::string& from, const std::string& to, std::int64_t amount);
  Payments::Receipt pay(const std::string& key, std::int64_t amount);

  [[nodiscard]] std::int64_t count() const { return counter_->count(); }
  [[nodiscard]] bool locked() const { return holders_.held(); }
  [[nodiscard]] std::size_t in_use() const { return loans_.in_use(); }
  [[nodiscard]] std::size_t most_in_use() const { return loans_.most_in_use(); }
  [[nodiscard]] std::size_t opened() const { return pool_->opened(); }
  [[nodiscard]] const auto& buffered() const { return buffer_->items(); }
  [[nodiscard]] const auto& consumed() const { return buffer_->consumed(); }
  [[nodiscard]] const auto& local_counts() const { return isolation_.calls(); }
  [[nodiscard]] const Table& snapshot() const { return snapshot_->current(); }
  [[nodiscard]] Balances balances() const { return bank_->balances(); }
  [[nodiscard]] std::int64_t paid() const { return payments_->paid(); }

  // Call these checks only when no call is under way.
  void check_no_lost_update() const;
  void check_paid_once() const;

 private:
  std::unique_ptr<Counter> counter_;
  std::unique_ptr<Lock> lock_;
  std::unique_ptr<Pool> pool_;
  std::unique_ptr<Buffer> buffer_;
  std::unique_ptr<LocalCounter> local_counter_;
  std::unique_ptr<Snapshot> snapshot_;
  std::unique_ptr<Bank> bank_;
  std::unique_ptr<Payments> payments_;

  UpdateChecker updates_;
  ExclusionChecker holders_;
  PoolChecker loans_;
  History buffer_history_;
  IsolationChecker isolation_;
  SnapshotChecker versions_;
  TransferChecker transfers_;
  RetryChecker retries_;
};

}  // namespace heddle::model::threads
