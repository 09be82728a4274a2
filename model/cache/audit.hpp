#pragma once

#include "cache/checkers/accounting_checker.hpp"
#include "cache/checkers/flight_checker.hpp"
#include "cache/checkers/freshness_checker.hpp"
#include "cache/checkers/key_checker.hpp"
#include "cache/checkers/linearizability_checker.hpp"
#include "cache/checkers/rate_checker.hpp"
#include "cache/checkers/recency_checker.hpp"
#include "cache/journal.hpp"

namespace heddle::model::cache {

/// Numbers the cache's events, and passes each to the checkers that it concerns.
class Audit final : public Journal {
 public:
  Audit(const Policy& policy, std::size_t calls_per_minute);

  void began(const Lookup& lookup, const Value& argument) override;
  void probing(Lookup& lookup) override;
  void probed(Lookup& lookup, const Probe& probe) override;
  void filled(const Lookup& lookup, const Answer& answer, const Fill& fill) override;
  void abandoned(const Lookup& lookup) override;
  void ended(const Lookup& lookup, const Answer* answer) override;
  void invalidated(const Key& key, bool dropped) override;
  void swept(std::span<const Key> dropped, Clock::time_point now) override;
  void service_called(Clock::time_point now) override;

  [[nodiscard]] const AccountingChecker& accounting() const { return accounting_; }

 private:
  void expired(const Key& key, Clock::time_point now);

  Position position_ = 0;
  AccountingChecker accounting_;
  FlightChecker flights_;
  FreshnessChecker freshness_;
  KeyChecker keys_;
  LinearizabilityChecker linearizability_;
  RateChecker rate_;
  RecencyChecker recency_;
};

}  // namespace heddle::model::cache
