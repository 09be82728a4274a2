#include "check/search_watch.hpp"

#include <ctime>

#include "check/report_json.hpp"
#include "check/report_text.hpp"

namespace heddle::detail {
namespace {

constexpr std::chrono::milliseconds report_interval{100};

/// To within a few milliseconds. The exact clock would slow the smallest runs by a hundredth.
std::chrono::nanoseconds rough_time() {
  timespec now{};
  clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
  return std::chrono::seconds(now.tv_sec) + std::chrono::nanoseconds(now.tv_nsec);
}

}  // namespace

SearchWatch::SearchWatch(const Subject& subject, const Report& report,
                         std::optional<std::chrono::nanoseconds> budget)
    : subject_(subject),
      report_(report),
      began_(rough_time()),
      next_report_(began_ + report_interval) {
  if (budget) deadline_.emplace(saturating_add(began_.count(), budget->count()));
}

bool SearchWatch::sends_reports() const {
  return subject_.supervisor != nullptr && subject_.supervisor->heartbeat().wants_interim_reports;
}

/// A run has taken an earlier process down, and this one has yet to reach that run.
bool SearchWatch::is_on_way_to_crash() const {
  if (subject_.supervisor == nullptr) return false;
  const Heartbeat& heartbeat = subject_.supervisor->heartbeat();
  return heartbeat.forks && heartbeat.runs_begun <= heartbeat.forks_from;
}

bool SearchWatch::goes_on(const RunCounts& counts, const DistinctCounter& distinct) {
  const std::chrono::nanoseconds now = rough_time();
  if (now >= next_report_) {
    next_report_ = now + report_interval;
    Investigation so_far{report_, {}};
    copy_counts(so_far.report, counts, std::min(distinct.count(), counts.runs));
    send(std::move(so_far));
  }
  ++runs_begun_;
  ran_out_of_time_ = deadline_ && now >= *deadline_ && !is_on_way_to_crash();
  return !ran_out_of_time_;
}

bool SearchWatch::has_time_for(std::uint64_t runs) const {
  const std::chrono::nanoseconds now = rough_time();
  return !deadline_ || is_on_way_to_crash() ||
         (now - began_) / static_cast<std::int64_t>(runs_begun_) * static_cast<std::int64_t>(runs) <
             *deadline_ - now;
}

void SearchWatch::send(Investigation so_far) const {
  so_far.is_interim = true;
  if (sends_reports()) subject_.supervisor->send(encode_report(so_far));
}

}  // namespace heddle::detail
