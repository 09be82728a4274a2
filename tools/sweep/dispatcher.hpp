#pragma once

#include <map>
#include <optional>
#include <vector>

#include "sweep/sweep_state.hpp"

namespace heddle::detail {

/// Decides which runs come next, and records what they have shown.
class Dispatcher {
 public:
  Dispatcher(SweepState& state, std::size_t workers);

  /// `last` is the worker's last job. Nothing if there is no work just now.
  std::optional<Job> next_job(const Job& last);
  /// Returns the findings that are new or better, whose traces are still to be saved.
  std::vector<Finding*> record_answer(const Job& job, Answer answer, double seconds);

 private:
  struct CaseSchedule {
    std::map<std::uint64_t, std::uint64_t> unassigned;  ///< Open stretches that nobody has.
    bool trying_saved_failures = false;
    std::uint64_t batches_at_once = 1;
    /// The time that it has had, with more weight while it shows nothing new.
    double weighted_seconds = 0;
    double weight = 1;
    std::vector<bool> behaviours;
  };

  [[nodiscard]] bool has_work(std::size_t index) const;
  Job job_for(std::size_t index, const Job& last);
  static bool shows_new_behaviour(CaseSchedule& schedule, const Answer& answer);

  SweepState& sweep_;
  std::size_t workers_;
  std::vector<CaseSchedule> schedules_;
};

}  // namespace heddle::detail
