#include <unistd.h>

#undef NDEBUG
#include <cassert>
#include <cstdlib>
#include <filesystem>
#include <heddle/catch2.hpp>
#include <testing/catch.hpp>
#include <thread>

namespace heddle::testing {
namespace {

using namespace std::chrono_literals;

Report run(const std::function<void()>& body, std::uint64_t seed = 1) {
  return check(body, {.seed = seed, .out = ""});
}

std::string failure_of(const std::function<void()>& body) {
  const Report report = run(body);
  return report.failure ? report.failure->property + ": " + report.failure->message : report.text;
}

/// The total after `tasks` tasks have each added 1, carelessly, `times` times.
int racy_total(int tasks, int times) {
  Atomic<int> total;
  TaskGroup group;
  for (int task = 0; task < tasks; ++task) {
    group.spawn([&] {
      for (int turn = 0; turn < times; ++turn) total = total + 1;
    });
  }
  group.join();
  return total;
}

TEST_CASE("a misspelt fault and a situation that is never met are warnings") {
  const auto body = [] { sometimes(fault("outage"), "down"); };
  Options options{.runs = 20, .out = "", .faults = {{"outtage"}}};
  const Report lax = check(body, options);
  CHECK(lax.passed());
  CHECK_THAT(lax.text,
             says("never_struck: ") && says("only about \"outage\"") && says("never_reached: "));
  options.strict = true;
  CHECK(check(body, options).verdict == Verdict::inconclusive);
  options.faults = {{.name = "outage", .chance = 1}};
  options.seed = 1;
  CHECK(check(body, options).passed());
}

TEST_CASE("a lost update shrinks to one preemption") {
  const auto seed = GENERATE(range<std::uint64_t>(0, 5));
  const auto size = GENERATE(2, 12);
  const Report report = run([&] { require(racy_total(size, size) == size * size, "total"); }, seed);
  CHECK(report.failure.value().preemptions == 1);
}

TEST_CASE("a report comes in parts, whatever its message holds") {
  const std::string out =
      std::filesystem::temp_directory_path() / fmt::format("parts-{}", getpid());
  const Report failed =
      check([] { require(false, "odd", "an event\n\nand an event\n"); }, {.out = out});
  std::filesystem::remove_all(out);
  CHECK(failed.text == failed.summary + '\n' + failed.details);
  CHECK_THAT(failed.summary, says("FAILED") && says("and an event") && says("seed"));
  CHECK(failed.details.starts_with("  step  time"));
  CHECK(failed.replay_command.starts_with("HEDDLE_REPLAY=" + failed.failure.value().trace));
  CHECK(!failed.has_gaps());

  const Report passed = run([] { sometimes(false, "snow"); });
  CHECK((passed.text == passed.summary && passed.details.empty() && passed.has_gaps()));
  CHECK(!run([] { sometimes(true, "sun"); }).has_gaps());
}

TEST_CASE("a value and a schedule shrink together") {
  const auto seed = GENERATE(range<std::uint64_t>(0, 10));
  const auto source = GENERATE(
      as<int (*)()>{}, [] { return draw(rc::gen::inRange(0, 1000)); },
      [] { return draw(rc::gen::arbitrary<int>()); }, [] { return choose(0, 1'000'000); });
  const Failure failure = run(
                              [&] {
                                const int amount = source();
                                require(racy_total(2, 1) == 2 || amount < 100, "big", "{}", amount);
                              },
                              seed)
                              .failure.value();
  CHECK(failure.message.starts_with("100\n"));
  CHECK(failure.preemptions == 1);
}

TEST_CASE("a smaller input is found even when it needs another schedule") {
  const auto seed = GENERATE(range<std::uint64_t>(0, 4));
  const Failure failure =
      run(
          [&] {
            const auto amounts = draw(
                rc::gen::scale(0.3, rc::gen::container<std::vector<int>>(rc::gen::inRange(0, 50))));
            Atomic<int> stage;
            const Task worker = spawn([&] {
              for (const int amount : amounts) stage = amount;
              stage = 0;
            });
            require(stage < 7, "seen", "{}", rc::toString(amounts));
          },
          seed)
          .failure.value();
  CHECK(failure.message.starts_with("[7]\n"));
}

TEST_CASE("shrinking keeps the property that failed") {
  for (std::uint64_t seed = 0; seed < 10; ++seed) {
    const auto body = [] {
      const int value = choose(0, 1000);
      require(value < 500, "large", "{}", value);
      require(value > 10, "small", "{}", value);
    };
    const auto unshrunk = check(body, {.seed = seed, .out = "", .shrink_runs = 0}).failure.value();
    const auto shrunk = run(body, seed).failure.value();
    CHECK(shrunk.property == unshrunk.property);
    CHECK(shrunk.message.starts_with(shrunk.property == "large" ? "500\n" : "0\n"));
  }
}

TEST_CASE("assertions of Catch2, RapidCheck and C work in any task") {
  const auto in_task = [](auto work) {
    return failure_of([&] {
      TaskGroup group;
      group.spawn(work);
      group.join();
    });
  };
  CHECK_THAT(in_task([] { REQUIRE(choose(0, 9) < 5); }),
             says("assert: REQUIRE(choose(0, 9) < 5) failed: with 5 < 5\nat check_test.cpp:"));
  CHECK_THAT(in_task([] { CHECK_FALSE(true); }), says("assert: CHECK_FALSE"));
  CHECK_THAT(in_task([] { CHECK_THROWS(yield()); }), says("nothing was thrown"));
  CHECK_THAT(in_task([] { CHECK_THROWS_WITH(choose(1, 0), "other"); }),
             says("it threw: heddle::choose"));
  CHECK_THAT(in_task([] { FAIL("by hand"); }), says("by hand"));
  CHECK_THAT(in_task([] { RC_ASSERT(choose(0, 9) < 5); }), says("assert: ") && says("5 < 5"));
  CHECK_THAT(in_task([] { assert(choose(0, 1) == 0); }),
             says("assert: assert(choose(0, 1) == 0) failed"));
  CHECK_THAT(run([] {
               const int seen = 4;
               CAPTURE(seen);
               FAIL();
             }).text,
             says("seen := 4"));
}

TEST_CASE("cancellation passes through an assertion") {
  HEDDLE_CHECK(
      [] {
        Queue<int> queue;
        const Task plain = spawn([&] { CHECK(queue.get() == 1); });
        const Task throwing = spawn([&] {
          CHECK_THROWS(queue.get());
          FAIL("went on");
        });
        const Task expecting = spawn([&] { CHECK_THROWS_AS(queue.get(), Cancelled); });
      },
      {.runs = 50, .seed = 1, .out = ""});
}

TEST_CASE("a precondition discards a run, and discarding them all is no pass") {
  const Report some = run([] {
    const int value = choose(0, 9);
    RC_PRE(value % 2 == 0);
    REQUIRE(value != 3);
  });
  CHECK((some.passed() && some.runs == 1000));
  const Report all = check([] { RC_PRE(false); }, {.runs = 10, .out = ""});
  CHECK((all.verdict == Verdict::inconclusive && all.reason.starts_with("gave up")));
}

TEST_CASE("the report counts situations and distinct runs") {
  const auto body = [] {
    const int value = choose(1, 4);
    sometimes(value == 1, "one");
    sometimes(value != 1, "another");
    sometimes(value == 5, "five");
  };
  const Report report = run(body);
  CHECK(report.distinct_runs == 4);
  CHECK(report.sometimes.at("one") + report.sometimes.at("another") == report.runs);
  CHECK_THAT(report.text, says("NEVER REACHED: five"));
  // Feedback favours what it has seen seldom, so only blind sampling gives a choice's own odds.
  const Report blind = check(body, {.runs = 1000, .seed = 1, .strategy = "random", .out = ""});
  CHECK((blind.sometimes.at("one") > 200 && blind.sometimes.at("one") < 300));
}

TEST_CASE("code that is not deterministic gets no verdict, and the step that differs") {
  const auto reason = [](const std::function<void()>& body) {
    const Report report = run(body);
    CHECK((report.verdict == Verdict::inconclusive && !report.failure));
    return report.reason;
  };
  bool first = true;
  CHECK_THAT(reason([&] {
               if (std::exchange(first, false)) yield();
             }),
             says("not deterministic") && says("step 2 differs"));
  int runs = 0;
  CHECK_THAT(reason([&] { require(runs++ != 2, "once"); }), says("not deterministic"));
  CHECK_THAT(reason([] { Atomic<int>().store(std::rand()); }), says("step 2 differs"));
  CHECK_THAT(reason([] { sleep_for(std::chrono::system_clock::now().time_since_epoch() % 1s); }),
             says("step 2 differs"));
}

TEST_CASE("a destructor that blocks while a failure unwinds does not spoil the replay") {
  struct Slow {
    ~Slow() { sleep_for(1s); }
  };
  CHECK_THAT(failure_of([] {
               const Slow slow;
               require(racy_total(2, 1) == 2, "total");
             }),
             says("total: "));
}

int recurse(int depth) {
  volatile int frame[200]{depth};
  return depth < 0 ? 0 : recurse(depth + 1) + frame[0];
}

TEST_CASE("misuse of check is named") {
  CHECK_THAT(failure_of([] { run([] {}); }),
             says("misuse: heddle::check was called inside another check"));
  CHECK_THAT(failure_of([] {
               draw(rc::gen::exec([] {
                 yield();
                 return 0;
               }));
             }),
             says("misuse: a generator"));
  CHECK_THROWS_WITH(draw(rc::gen::just(1)), says("heddle::draw was used outside a run"));
  CHECK_THROWS_WITH(check([] {}, {.runs = 0}), says("would check nothing"));
}

// AddressSanitizer reports these itself.
TEST_CASE("a stack overflow or a fatal signal is a crash that names its task", "[unsanitized]") {
  CHECK_THAT(failure_of([] { spawn("deep", [] { recurse(0); }).join(); }),
             says("crash: stack overflow in deep"));
  CHECK_THAT(failure_of([] {
               if (racy_total(2, 1) != 2) std::abort();
             }),
             says("crash: main got SIGABRT"));
}

TEST_CASE("checks run on several OS threads at once") {
  const auto body = [] {
    const auto items =
        draw(rc::gen::exec([] { return *rc::gen::inRange(1, 4) + *rc::gen::inRange(0, 2); }));
    require(racy_total(items, 1) <= items, "bounded");
  };
  std::array<std::string, 4> digests;
  {
    std::vector<std::jthread> threads;
    for (std::string& digest : digests) threads.emplace_back([&] { digest = run(body).digest; });
  }
  for (const std::string& digest : digests) CHECK(digest == run(body).digest);
}

}  // namespace
}  // namespace heddle::testing
