#pragma once

#include <map>
#include <optional>
#include <vector>

#include "sweep/ledger.hpp"

namespace heddle::detail {

/// Decides which runs come next, and books what they have shown.
class Dispatcher {
 public:
  Dispatcher(Ledger& ledger, std::size_t workers);

  /// `last` is the case that the worker is on. Nothing if there is no work just now.
  std::optional<Job> next_job(std::size_t last);
  /// Returns the findings that are new or better, whose traces are still to be saved.
  std::vector<Finding*> book(const Job& job, Answer answer, double seconds);

  /// Whether a run of that case has been seen to kill its process.
  [[nodiscard]] bool is_fatal(std::size_t index) const { return cases_[index].fatal; }
  void mark_fatal(std::size_t index) { cases_[index].fatal = true; }

 private:
  struct Case {
    std::map<std::uint64_t, std::uint64_t> returned;  ///< Open stretches that nobody has.
    bool hinting = false;
    bool fatal = false;
    std::uint64_t batches_at_once = 1;
    /// The time that it has had, counted dearer while it shows nothing new.
    double charged = 0;
    double price = 1;
    std::vector<bool> behaviours;
  };

  [[nodiscard]] bool has_work(std::size_t index) const;
  Job job_for(std::size_t index);
  static bool shows_new_behaviour(Case& state, const Answer& answer);

  Ledger& ledger_;
  std::size_t workers_;
  std::vector<Case> cases_;
};

}  // namespace heddle::detail
