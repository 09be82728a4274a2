#include "runner/fork_runner.hpp"

#include <sys/syscall.h>
#include <unistd.h>

#include <csignal>
#include <heddle/fault.hpp>

#include "runner/encoding.hpp"
#include "search/programs_for_test.hpp"
#include "shrink/shrinker.hpp"

namespace heddle::testing {
namespace {

TEST_CASE("a forked search makes the same runs as one in process") {
  for (std::uint64_t seed = 0; seed < 6; ++seed) {
    detail::Rng rng(detail::derive(seed, 2));
    const programs::Program program = programs::generate(rng);
    detail::InProcessRunner inner(
        [&] {
          sometimes(fault("flicker"), "flickered");
          programs::Machine().run(program);
        },
        {.faults = {{"*"}}});
    detail::ForkRunner forking(inner, {});
    for (const char* strategy : {"auto", "exhaustive"}) {
      INFO("program " << seed << " with " << strategy);
      const detail::SearchResult here = detail::search(inner, {strategy, seed, 12});
      const detail::SearchResult there = detail::search(forking, {strategy, seed, 12});
      CHECK(there.digest == here.digest);
      CHECK(there.situations == here.situations);
      CHECK(there.omission == here.omission);
    }
  }
}

/// Calls `die` if an update is lost, which takes one preemption.
template <class Die>
detail::Body dies_on_lost_update(Die die) {
  return [die] {
    const int amount = choose(3, 50);
    Atomic<int> total{0};
    const auto add = [&] { total = total + amount; };
    Task other = spawn("other", add);
    add();
    other.join();
    if (total != 2 * amount) die();
  };
}

TEST_CASE("a run that kills its process is a failure that shrinks and replays with its story") {
  detail::InProcessRunner inner(dies_on_lost_update([] { raise(SIGKILL); }), {});
  detail::ForkRunner runner(inner, {});
  const detail::Outcome found = detail::search(runner, {"auto", 1, 200, {}, true}).failure.value();
  CHECK(found.message == "the process was killed by SIGKILL");
  const detail::Outcome least = detail::shrink(runner, found, 150);
  CHECK(least.choices[1].value == 0);
  CHECK(detail::count_preemptions(least.choices) == 1);

  const detail::RunResult& again =
      runner.run({detail::ReplayedRun{least.choices, least.tasks}, detail::Detail::report});
  CHECK(again.outcome.choices == least.choices);
  CHECK(again.outcome.property == "crash");
  CHECK(again.journal->entries.back().step == least.steps);
}

TEST_CASE("a run that ends its process costs no other run") {
  const auto count_failures = [](const detail::Body& body, bool forks) {
    detail::InProcessRunner inner(body, {});
    detail::ForkRunner forking(inner, {});
    detail::RunCounts counts;
    int failures = 0;
    detail::search(forks ? static_cast<detail::Runner&>(forking) : inner, {"random", 1, 64}, counts,
                   [&](const detail::Outcome& outcome, std::uint64_t, std::uint64_t) {
                     failures += outcome.failed() ? 1 : 0;
                     return true;
                   });
    return std::tuple(counts.runs, counts.digest, failures);
  };
  const auto expected = count_failures(dies_on_lost_update([] { require(false, "lost"); }), false);
  CHECK(std::get<2>(expected) > 5);
  CHECK(count_failures(dies_on_lost_update([] { syscall(SYS_exit_group, 3); }), true) == expected);
}

TEST_CASE("a limit that is only a default gives no verdict, and names its flag") {
  const auto reason = [](const detail::Body& body, const detail::Rules& rules,
                         const detail::ProcessLimits& limits) {
    detail::InProcessRunner inner(body, rules);
    detail::ForkRunner runner(inner, {limits});
    const detail::SearchResult result = detail::search(runner, {"auto", 1, 10});
    CHECK(!result.failure);
    return result.inconclusive;
  };
  const auto count = [] {
    for (Atomic<int> total{0};;) ++total;
  };
  CHECK_THAT(reason(count, {.max_steps = 5000, .step_limit_fails = false}, {}),
             says("raise --max-steps"));
  const auto eat = [] {
    for (std::vector<std::string> kept;;) kept.emplace_back(1 << 20, 'x');
  };
  CHECK_THAT(reason(eat, {}, {.most_mebibytes = 64}), says("raise --max-memory"));
  const auto compute = [] {
    for (volatile unsigned total = 0;;) total = total + 1;
  };
  CHECK_THAT(reason(compute, {}, {.hang_after = 1ms, .plain_threads = true}),
             says("raise --hang-after"));
}

TEST_CASE("a damaged result is refused") {
  detail::InProcessRunner runner(
      [] {
        note("a note");
        require(!fault("flicker"), "steady");
      },
      {.faults = {{"*"}}});
  const detail::Outcome failure = detail::search(runner, {"random", 1, 200}).failure.value();
  const std::string bytes = detail::encode_result(
      runner.run({detail::ReplayedRun{failure.choices, {}}, detail::Detail::report}));
  std::set<detail::Site> sites;
  const detail::RunResult whole = detail::decode_result(bytes, sites).value();
  CHECK(whole.outcome.choices == failure.choices);
  CHECK(whole.journal->backtraces.size() > 1);
  CHECK(whole.journal->backtraces[0].empty());
  CHECK(!whole.journal->backtraces[1].empty());
  for (std::size_t size = 0; size < bytes.size(); ++size) {
    REQUIRE(!detail::decode_result(bytes.substr(0, size), sites));
    std::string changed = bytes;
    changed[size] = static_cast<char>(~changed[size]);
    if (const auto result = detail::decode_result(changed, sites);
        result && result->outcome.failed())
      REQUIRE(detail::fits_tasks(result->outcome.choices, result->outcome.tasks.size()));
  }
}

#ifdef HEDDLE_CHECK_INVARIANTS
TEST_CASE("a wrong count in the scheduler aborts the process") {
  detail::InProcessRunner inner(
      [] {
        close(STDERR_FILENO);
        const Task other = spawn([] {});
        ++detail::current_run->scheduler.open_gate().ready;
        yield();
      },
      {});
  detail::ForkRunner runner(inner, {});
  CHECK(replay(runner, {}).outcome.message == "the process was killed by SIGABRT");
}
#endif

}  // namespace
}  // namespace heddle::testing
