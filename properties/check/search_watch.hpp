#pragma once

#include <chrono>
#include <optional>

#include "check/investigate.hpp"
#include "search/distinct_counter.hpp"

namespace heddle::detail {

/// Holds a search to its time, and keeps its supervisor up to date.
class SearchWatch {
 public:
  /// Both must outlive it. `report` has the name and the seed.
  SearchWatch(const Subject& subject, const Report& report,
              std::optional<std::chrono::nanoseconds> budget);

  [[nodiscard]] bool has_work() const { return deadline_ || sends_reports(); }
  [[nodiscard]] bool sends_reports() const;
  [[nodiscard]] bool ran_out_of_time() const { return ran_out_of_time_; }

  /// A `SearchWatcher`.
  bool goes_on(const RunCounts& counts, const DistinctCounter& distinct);
  /// Whether so many more runs would end in time, at the pace so far.
  [[nodiscard]] bool has_time_for(std::uint64_t runs) const;
  void send(Investigation so_far) const;

 private:
  [[nodiscard]] bool is_on_way_to_crash() const;

  const Subject& subject_;
  const Report& report_;
  std::optional<std::chrono::nanoseconds> deadline_;
  std::chrono::nanoseconds began_;
  std::chrono::nanoseconds next_report_;
  std::uint64_t runs_begun_ = 1;
  bool ran_out_of_time_ = false;
};

}  // namespace heddle::detail
