#pragma once

#include <fmt/format.h>

#include <map>
#include <string>
#include <unordered_map>

#include "meters/message.hpp"

namespace heddle::model {

/// Sums litres by meter and UTC day.
class Usage {
 public:
  /// Meter, then day ("2026-10-15"), to litres.
  using Totals = std::unordered_map<std::string, std::map<std::string, double>>;

  virtual ~Usage() = default;

  void on_reading(const Reading& reading) {
    totals_[reading.meter][day_of(reading.at)] += reading.litres;
  }
  [[nodiscard]] const Totals& totals() const { return totals_; }
  void restore(Totals totals) { totals_ = std::move(totals); }

 protected:
  [[nodiscard]] virtual std::string day_of(Second time) const {
    const std::chrono::year_month_day date{
        std::chrono::sys_days(std::chrono::floor<std::chrono::days>(time.time_since_epoch()))};
    return fmt::format("{:04}-{:02}-{:02}", int{date.year()}, unsigned{date.month()},
                       unsigned{date.day()});
  }

 private:
  Totals totals_;
};

}  // namespace heddle::model
