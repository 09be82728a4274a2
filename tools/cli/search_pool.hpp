#pragma once

#include <chrono>
#include <list>
#include <optional>
#include <string>

#include "cli/progress_bar.hpp"
#include "supervision/supervision.hpp"

namespace heddle::detail {

/// The searches of a command that are under way. It shows how they get on, and when the command is
/// interrupted, ends each with what it has found so far.
class SearchPool {
 public:
  struct Plan {
    std::string what;  ///< For the first line, which has the seed too.
    std::uint64_t seed = 0;
    std::size_t cases = 0;
    std::optional<Clock::duration> time_budget{};  ///< For all of them.
  };
  struct Search {
    std::string name;
    std::uint64_t runs = 0;  ///< That it is to make.
    SupervisedWork work;
    std::size_t index = 0;  ///< For the caller.
  };
  struct Ended {
    std::size_t index = 0;
    Investigation found;
    std::string error;  ///< If not empty, nothing was found.
    double seconds = 0;
  };

  explicit SearchPool(Plan plan);

  [[nodiscard]] std::size_t size() const { return running_.size(); }
  /// The time for one of so many cases that have yet to start, with so many at once.
  [[nodiscard]] std::optional<Clock::duration> share_of_time(std::size_t cases,
                                                             std::size_t at_once = 1) const;

  void start(Search search);
  /// Waits until a search has ended. The terminal is then free for its report.
  Ended wait();
  /// Does both. Throws `InputError`.
  Investigation search(Search search);

 private:
  using Stopwatch = std::chrono::steady_clock;

  struct Running {
    explicit Running(Search its_search)
        : search(std::move(its_search)), supervision(search.work, true) {}

    Search search;
    Supervision supervision;
    Stopwatch::time_point began = Stopwatch::now();
    std::optional<Stopwatch::time_point> failed_at;
    bool has_announced = false;
  };

  std::optional<Ended> look_at(Running& running);
  [[nodiscard]] Investigation cut_short(const Running& running) const;
  void announce_failure(Running& running);
  void show_progress();

  Plan plan_;
  Stopwatch::time_point began_ = Stopwatch::now();
  ProgressBar bar_{0};
  std::list<Running> running_;
  // Of the searches that have ended.
  std::size_t ended_ = 0;
  std::size_t failed_ = 0;
  std::uint64_t runs_ = 0;
};

/// For a case that an interruption has kept from starting.
Report unstarted_report(const std::string& name, std::uint64_t seed);

}  // namespace heddle::detail
