#include "sweep/coordinator.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <unistd.h>

#include <csignal>
#include <list>
#include <map>

#include "check/report_json.hpp"
#include "cli/interruption.hpp"
#include "format/files.hpp"
#include "format/input_error.hpp"
#include "render/words.hpp"
#include "sweep/dispatcher.hpp"
#include "sweep/progress.hpp"
#include "sweep/worker.hpp"

namespace heddle::detail {
namespace {

using Seconds = std::chrono::duration<double>;
using Stopwatch = std::chrono::steady_clock;

void start_worker(SupervisedProcess& process, const WorkerOptions& workers, std::size_t index) {
  process.start([&] {
    // Ctrl-C is for the sweep, which ends its workers itself.
    setpgid(0, 0);
    dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
    setenv(worker_variable, "1", 1);
    workers.work(index);
  });
}

Answer read_answer(const std::string& line) {
  throw_if_error(line);
  return decode_answer(line);
}

/// Starts the process, and returns when it is over.
std::vector<CaseInfo> ask_for_cases(SupervisedProcess& process, const WorkerOptions& workers) {
  start_worker(process, workers, 0);
  process.send(encode(Job()));
  std::vector<CaseInfo> cases;
  do {
    pollfd news{process.descriptor(), POLLIN, 0};
    poll(&news, 1, ProcessMonitor::interval.count());
    while (const std::optional<std::string> line = process.receive())
      std::ranges::move(read_answer(*line).cases, std::back_inserter(cases));
  } while (!process.is_over());
  return cases;
}

class Coordinator {
 public:
  Coordinator(SweepState& state, const WorkerOptions& workers, std::filesystem::path out)
      : sweep_(state),
        options_(workers),
        out_(std::move(out)),
        dispatcher_(state, workers.size),
        progress_(state.elapsed) {
    for (std::size_t count = 0; count < workers.size; ++count)
      workers_.emplace_back(workers.limits);
  }

  std::vector<std::string> run() {
    try {
      save();
      while (!is_interrupted() && round()) {
      }
    } catch (const InputError& error) {
      errors_.emplace_back(error.what());
    }
    workers_.clear();
    try {
      save();
    } catch (const InputError& error) {
      if (errors_.empty()) errors_.emplace_back(error.what());
    }
    return std::move(errors_);
  }

 private:
  struct Worker {
    explicit Worker(const ProcessLimits& limits) : process(limits) {}
    SupervisedProcess process;
    Job job;
    bool busy = false;
    bool fresh = true;  ///< Its process has finished no job.
    int empty_starts = 0;
    Stopwatch::time_point began;
  };

  /// False once nobody has work.
  bool round() {
    const auto now = Stopwatch::now();
    sweep_.elapsed += Seconds(now - std::exchange(last_round_, now)).count();
    std::vector<pollfd> busy;
    for (Worker& worker : workers_) {
      if (!worker.busy) continue;
      poll_worker(worker);
      // Before the idle ones, so that it gets the rest of its epoch.
      if (!worker.busy) assign(worker);
    }
    for (Worker& worker : workers_) {
      if (!worker.busy) assign(worker);
      if (worker.busy) busy.push_back({worker.process.descriptor(), POLLIN, 0});
    }
    if (unsaved_ && sweep_.elapsed >= next_save_) save();
    show_progress(progress_, sweep_);
    // Time for a failure that is being shrunk, but not for ever.
    constexpr double grace = 30;
    if (busy.empty() || (sweep_.duration != 0 && sweep_.elapsed > sweep_.duration + grace))
      return false;
    poll(busy.data(), busy.size(), ProcessMonitor::interval.count());
    return true;
  }

  void assign(Worker& worker) {
    std::optional<Job> job = dispatcher_.next_job(worker.job);
    if (!job) return;
    if (options_.serves_one_case && job->index != worker.job.index && worker.process.started())
      worker.process.reap();
    worker.job = std::move(*job);
    worker.busy = true;
    worker.empty_starts = 0;
    worker.began = Stopwatch::now();
    worker.process.begin_new_work();
    send(worker, worker.job);
  }

  void send(Worker& worker, const Job& job) {
    if (!worker.process.started()) {
      start_worker(worker.process, options_, job.index);
      worker.fresh = true;
    }
    worker.process.send(encode(job));
  }

  void poll_worker(Worker& worker) {
    if (const std::optional<std::string> line = worker.process.receive()) {
      Answer answer = read_answer(*line);
      worker.fresh = false;
      if (answer.retires) worker.process.reap();
      return record_answer(worker, std::move(answer));
    }
    if (!worker.process.is_over()) return;
    const SupervisedProcess::Next next = worker.process.reap();
    // A test binary that had passed the check ends without having done the job.
    if (next == SupervisedProcess::Next::nothing && worker.fresh) ++worker.empty_starts;
    if (next != SupervisedProcess::Next::give_up && worker.empty_starts < 3) {
      // The run that took the worker down must be reached again, even if that takes longer now.
      Job again = worker.job;
      if (again.seconds != 0 && next == SupervisedProcess::Next::retry) {
        const double so_far = Seconds(Stopwatch::now() - worker.began).count();
        again.seconds += so_far;
        if (again.most_seconds != 0) again.most_seconds += so_far;
      }
      return send(worker, again);
    }
    Answer answer;
    answer.tally.inconclusive = fmt::format(
        "its worker {}, again and again, and no run could be blamed", worker.process.death().cause);
    record_answer(worker, std::move(answer));
  }

  void record_answer(Worker& worker, Answer answer) {
    worker.busy = false;
    unsaved_ = true;
    std::ranges::move(answer.errors, std::back_inserter(errors_));
    const CaseState& case_state = sweep_.cases[worker.job.index];
    std::map<std::string, std::string> earlier_files;
    for (const auto& [cause, finding] : case_state.tally.findings) {
      if (!finding.file.empty()) earlier_files[cause] = finding.file;
    }
    for (const auto& [cause, finding] : answer.tally.findings) {
      if (!case_state.tally.findings.contains(cause))
        progress_.print_line(
            printable(fmt::format("found {} in {}", finding.property, case_state.info.name)));
    }
    const double seconds = Seconds(Stopwatch::now() - worker.began).count();
    const std::vector<Finding*> findings =
        dispatcher_.record_answer(worker.job, std::move(answer), seconds);
    std::vector<std::pair<std::string, std::string>> traces;
    for (Finding* finding : findings) {
      // Shards may share a folder.
      const std::string prefix = sweep_.shards == 1 ? "" : fmt::format("shard-{}-", sweep_.shard);
      traces.emplace_back(prefix + std::exchange(finding->file, {}),
                          std::exchange(finding->content, {}));
    }
    for (std::size_t index = 0; index < traces.size() && !out_.empty(); ++index) {
      write_file(out_ / traces[index].first, traces[index].second);
      findings[index]->file = traces[index].first;
    }
    if (findings.empty()) return;
    save();
    // A shorter run of the same cause has taken their place, perhaps under another name.
    for (const auto& [cause, file] : earlier_files) {
      if (std::error_code ignored;
          !out_.empty() && case_state.tally.findings.at(cause).file != file)
        std::filesystem::remove(out_ / file, ignored);
    }
  }

  void save() {
    const auto began = Stopwatch::now();
    if (!out_.empty()) save_sweep(sweep_, out_ / sweep_.file_name());
    unsaved_ = false;
    next_save_ = sweep_.elapsed + std::max(1.0, 50 * Seconds(Stopwatch::now() - began).count());
  }

  SweepState& sweep_;
  const WorkerOptions& options_;
  std::filesystem::path out_;
  Dispatcher dispatcher_;
  ProgressBar progress_;
  std::list<Worker> workers_;
  std::vector<std::string> errors_;
  Stopwatch::time_point last_round_ = Stopwatch::now();
  bool unsaved_ = false;
  double next_save_ = 0;
};

}  // namespace

std::vector<CaseInfo> list_cases(const WorkerOptions& workers) {
  SupervisedProcess process(workers.limits);
  std::vector<CaseInfo> cases;
  do {
    cases = ask_for_cases(process, workers);
  } while (process.reap() == SupervisedProcess::Next::retry);
  if (process.death().signal != 0)
    throw InputError("the program " + process.death().cause + " outside any check");
  // A test runner may shuffle them.
  std::ranges::sort(cases, {}, &CaseInfo::name);
  return cases;
}

std::vector<std::string> sweep(SweepState& state, const WorkerOptions& workers,
                               const std::filesystem::path& out) {
  catch_interruptions({SIGINT, SIGTERM, SIGHUP});
  return Coordinator(state, workers, out).run();
}

}  // namespace heddle::detail
