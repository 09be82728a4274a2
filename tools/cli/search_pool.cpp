#include "cli/search_pool.hpp"

#include <fmt/format.h>
#include <poll.h>

#include "check/report_text.hpp"
#include "cli/interruption.hpp"
#include "render/words.hpp"

namespace heddle::detail {
namespace {

double seconds_of(std::chrono::nanoseconds time) {
  return std::chrono::duration<double>(time).count();
}

}  // namespace

SearchPool::SearchPool(Plan plan) : plan_(std::move(plan)) {
  catch_interruptions();
  if (plan_.cases != 0)
    bar_.print_line(fmt::format("searching {}, seed {}", printable(plan_.what), plan_.seed));
}

std::optional<Clock::duration> SearchPool::share_of_time(std::size_t cases,
                                                         std::size_t at_once) const {
  if (!plan_.time_budget) return std::nullopt;
  const Clock::duration left = *plan_.time_budget - (Stopwatch::now() - began_);
  const auto rounds = static_cast<Clock::rep>((cases + at_once - 1) / at_once);
  return std::max(left / rounds, Clock::duration(0));
}

void SearchPool::start(Search search) { running_.emplace_back(std::move(search)); }

Investigation SearchPool::search(Search search) {
  start(std::move(search));
  Ended ended = wait();
  if (!ended.error.empty()) throw InputError(ended.error);
  return std::move(ended.found);
}

SearchPool::Ended SearchPool::wait() {
  while (true) {
    std::vector<pollfd> news;
    for (auto running = running_.begin(); running != running_.end(); ++running) {
      if (std::optional<Ended> ended = look_at(*running)) {
        running_.erase(running);
        ++ended_;
        failed_ += ended->found.report.verdict == Verdict::failed ? 1 : 0;
        runs_ += ended->found.report.runs;
        bar_.erase();
        return std::move(*ended);
      }
      announce_failure(*running);
      news.push_back({running->supervision.descriptor(), POLLIN, 0});
    }
    show_progress();
    poll(news.data(), news.size(), ProcessMonitor::interval.count());
  }
}

std::optional<SearchPool::Ended> SearchPool::look_at(Running& running) {
  std::optional<Investigation> found;
  std::string error;
  try {
    if (!is_interrupted()) found = running.supervision.look();
  } catch (const InputError& problem) {
    error = problem.what();
  }
  // Ctrl-C reaches the runs too, so what has come since says nothing of the program.
  if (is_interrupted()) {
    found = cut_short(running);
    error.clear();
  }
  if (!found && error.empty()) return std::nullopt;
  return Ended{running.search.index, std::move(found).value_or(Investigation()), error,
               seconds_of(Stopwatch::now() - running.began)};
}

Investigation SearchPool::cut_short(const Running& running) const {
  const std::optional<Investigation>& so_far = running.supervision.so_far();
  Investigation found =
      so_far.value_or(Investigation{unstarted_report(running.search.name, plan_.seed), {}});
  Report& report = found.report;
  if (report.failure) {
    report.text += "  The search was stopped before this failure had been shrunk.\n";
  } else {
    report_no_verdict(report, printable(report.name),
                      so_far ? fmt::format("stopped after {}, with no failure so far",
                                           counted(report.runs, "run"))
                             : "stopped during its first runs");
  }
  return found;
}

/// Most failures are shrunk at once, and need not be printed twice.
void SearchPool::announce_failure(Running& running) {
  constexpr std::chrono::milliseconds patience{200};
  const std::optional<Investigation>& so_far = running.supervision.so_far();
  if (!so_far || !so_far->report.failure || running.has_announced) return;
  if (!running.failed_at) running.failed_at = Stopwatch::now();
  if (Stopwatch::now() - *running.failed_at < patience) return;
  running.has_announced = true;
  const Failure& failure = *so_far->report.failure;
  bar_.erase();
  bar_.print_line(
      fmt::format("found in run {} of {}: {}\n  shrinking it{}", failure.run,
                  printable(so_far->report.name), failure_in_brief(failure),
                  failure.trace.empty() ? "" : "; it is saved as " + printable(failure.trace)));
}

void SearchPool::show_progress() {
  const double now = seconds_of(Stopwatch::now() - began_);
  if (!bar_.is_due(now)) return;
  auto done = static_cast<double>(ended_);
  std::uint64_t runs = runs_;
  std::size_t failed = failed_;
  for (const Running& running : running_) {
    const std::optional<Investigation>& so_far = running.supervision.so_far();
    if (!so_far) continue;
    done += static_cast<double>(so_far->report.runs) / static_cast<double>(running.search.runs);
    runs += so_far->report.runs;
    failed += so_far->report.failure ? 1 : 0;
  }
  const double share = plan_.time_budget ? now / seconds_of(*plan_.time_budget)
                                         : done / static_cast<double>(plan_.cases);
  bar_.show(now, share, fmt::format("{}, {}", counted(runs, "run"), counted(failed, "failure")),
            failed != 0);
}

Report unstarted_report(const std::string& name, std::uint64_t seed) {
  Report report = investigation_given_up(name, "stopped before its first run").report;
  report.seed = seed;
  return report;
}

}  // namespace heddle::detail
