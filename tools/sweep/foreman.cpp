#include "sweep/foreman.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <unistd.h>

#include <csignal>
#include <list>

#include "check/report_json.hpp"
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

volatile std::sig_atomic_t interrupted = 0;

void start_worker(Child& child, const Crew& crew) {
  child.start([&] {
    // Ctrl-C is for the sweep, which ends its workers itself.
    setpgid(0, 0);
    dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
    setenv(worker_variable, "1", 1);
    crew.work();
  });
}

Answer read_answer(const std::string& line) {
  throw_if_error(line);
  return decode_answer(line);
}

class Foreman {
 public:
  Foreman(Ledger& ledger, const Crew& crew, std::filesystem::path out)
      : ledger_(ledger),
        crew_(crew),
        out_(std::move(out)),
        dispatcher_(ledger, crew.size),
        progress_(ledger) {
    for (std::size_t count = 0; count < crew.size; ++count) workers_.emplace_back(crew.patience);
  }

  std::vector<std::string> run() {
    try {
      save();
      while (interrupted == 0 && round()) {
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
    explicit Worker(const Patience& patience) : child(patience) {}
    Child child;
    Job job;
    bool busy = false;
    bool fresh = true;  ///< Its process has finished no job.
    int false_starts = 0;
    Stopwatch::time_point began;
  };

  /// False once nobody has work.
  bool round() {
    const auto now = Stopwatch::now();
    ledger_.elapsed += Seconds(now - std::exchange(last_round_, now)).count();
    std::vector<pollfd> busy;
    for (Worker& worker : workers_) {
      if (worker.busy) attend(worker);
    }
    for (Worker& worker : workers_) {
      if (!worker.busy) assign(worker);
      if (worker.busy) busy.push_back({worker.child.descriptor(), POLLIN, 0});
    }
    if (unsaved_ && ledger_.elapsed >= next_save_) save();
    progress_.update();
    // Time for a failure that is being shrunk, but not for ever.
    constexpr double grace = 30;
    if (busy.empty() || (ledger_.duration != 0 && ledger_.elapsed > ledger_.duration + grace))
      return false;
    poll(busy.data(), busy.size(), Child::tick.count());
    return true;
  }

  void assign(Worker& worker) {
    std::optional<Job> job = dispatcher_.next_job(worker.job.index);
    if (!job) return;
    worker.job = std::move(*job);
    worker.busy = true;
    worker.false_starts = 0;
    worker.began = Stopwatch::now();
    worker.child.forget_deaths(crew_.always_precise || dispatcher_.is_fatal(worker.job.index));
    send(worker, worker.job);
  }

  void send(Worker& worker, const Job& job) {
    if (!worker.child.started()) {
      start_worker(worker.child, crew_);
      worker.fresh = true;
    }
    worker.child.send(encode(job));
  }

  void attend(Worker& worker) {
    if (const std::optional<std::string> line = worker.child.receive()) {
      Answer answer = read_answer(*line);
      worker.fresh = false;
      if (answer.retires) worker.child.bury();
      return book(worker, std::move(answer));
    }
    if (!worker.child.inspect()) return;
    const Child::Fate fate = worker.child.bury();
    if (worker.child.has_deaths()) dispatcher_.mark_fatal(worker.job.index);
    // A test binary that had passed the check ends without having done the job.
    if (fate == Child::Fate::ended && worker.fresh) ++worker.false_starts;
    if (fate != Child::Fate::incurable && worker.false_starts < 3) {
      // The same runs must be made again, however long they take.
      Job again = worker.job;
      if (again.seconds != 0 && fate == Child::Fate::try_again)
        again.seconds = again.most_seconds = ledger_.duration;
      return send(worker, again);
    }
    Answer answer;
    answer.tally.doubt = fmt::format("its worker {}, again and again, and no run could be blamed",
                                     worker.child.epitaph());
    book(worker, std::move(answer));
  }

  void book(Worker& worker, Answer answer) {
    worker.busy = false;
    unsaved_ = true;
    std::ranges::move(answer.errors, std::back_inserter(errors_));
    const Account& account = ledger_.accounts[worker.job.index];
    for (const auto& [cause, finding] : answer.tally.findings) {
      if (!account.tally.findings.contains(cause))
        progress_.say(
            printable(fmt::format("found {} in {}", finding.property, account.info.name)));
    }
    const double seconds = Seconds(Stopwatch::now() - worker.began).count();
    const std::vector<Finding*> findings = dispatcher_.book(worker.job, std::move(answer), seconds);
    std::vector<std::pair<std::string, std::string>> traces;
    for (Finding* finding : findings) {
      // Shards may share a folder.
      const std::string prefix = ledger_.shards == 1 ? "" : fmt::format("shard-{}-", ledger_.shard);
      traces.emplace_back(prefix + std::exchange(finding->file, {}),
                          std::exchange(finding->content, {}));
    }
    for (std::size_t index = 0; index < traces.size() && !out_.empty(); ++index) {
      write_file(out_ / traces[index].first, traces[index].second);
      findings[index]->file = traces[index].first;
    }
    if (!findings.empty()) save();
  }

  void save() {
    const auto began = Stopwatch::now();
    if (!out_.empty()) save_ledger(ledger_, out_ / ledger_.file_name());
    unsaved_ = false;
    next_save_ = ledger_.elapsed + std::max(1.0, 50 * Seconds(Stopwatch::now() - began).count());
  }

  Ledger& ledger_;
  const Crew& crew_;
  std::filesystem::path out_;
  Dispatcher dispatcher_;
  Progress progress_;
  std::list<Worker> workers_;
  std::vector<std::string> errors_;
  Stopwatch::time_point last_round_ = Stopwatch::now();
  bool unsaved_ = false;
  double next_save_ = 0;
};

}  // namespace

std::vector<CaseInfo> list_cases(const Crew& crew) {
  Child child(crew.patience);
  start_worker(child, crew);
  child.send(encode(Job()));
  std::vector<CaseInfo> cases;
  do {
    pollfd news{child.descriptor(), POLLIN, 0};
    poll(&news, 1, Child::tick.count());
    while (const std::optional<std::string> line = child.receive())
      std::ranges::move(read_answer(*line).cases, std::back_inserter(cases));
  } while (!child.inspect());
  child.bury();
  if (child.epitaph().starts_with("was killed"))
    throw InputError("the program " + child.epitaph() + " outside any check");
  // A test runner may shuffle them.
  std::ranges::sort(cases, {}, &CaseInfo::name);
  return cases;
}

std::vector<std::string> sweep(Ledger& ledger, const Crew& crew, const std::filesystem::path& out) {
  for (const int signal : {SIGINT, SIGTERM, SIGHUP})
    std::signal(signal, [](int) { interrupted = 1; });
  return Foreman(ledger, crew, out).run();
}

}  // namespace heddle::detail
