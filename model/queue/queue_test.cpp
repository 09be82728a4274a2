#include <heddle/catch2.hpp>
#include <testing/catch.hpp>

#include "queue/checked_queue.hpp"
#include "queue/defects/cancelled_get_drops_item.hpp"
#include "queue/defects/cancelled_waiter_eats_wakeup.hpp"
#include "queue/defects/capacity_off_by_one.hpp"
#include "queue/defects/join_on_empty.hpp"
#include "queue/defects/lifo.hpp"
#include "queue/defects/no_recheck_after_wake.hpp"
#include "queue/defects/waiter_left_behind.hpp"

namespace heddle::model {
namespace {

using namespace std::chrono_literals;

/// Producers and consumers in any number, through any capacity, some cancelled at any point.
template <class Queue>
void traffic() {
  CheckedQueue queue(
      {.capacity = choose(std::size_t{0}, std::size_t{4}), .make = make_queue<Queue>});
  const Watch watch(When::idle, [&] {
    queue.check_nothing_lost();
    queue.check_no_waiter_left();
    queue.check_no_lost_wakeup();
  });
  CleanupChecker cleanup;
  std::vector<Task> tasks;
  const auto start = [&](const char* role, auto work) {
    const std::string name = fmt::format("{}{}", role, tasks.size());
    tasks.push_back(spawn(name, [&cleanup, name, work] {
      cleanup.began(name);
      const auto finally = [&](void*) { cleanup.cleaned_up(name); };
      const std::unique_ptr<void, decltype(finally)> guard(&cleanup, finally);
      work();
    }));
  };

  int jobs = 0;
  for (const int items :
       draw(rc::gen::resize(4, rc::gen::container<std::vector<int>>(
                                   rc::gen::resize(100, rc::gen::inRange(1, 5)))))) {
    start("producer", [&, items, first = std::exchange(jobs, jobs + items)] {
      for (int item = 1; item <= items; ++item) queue.put(fmt::format("job-{}", first + item), {});
      queue.join();
    });
  }
  note("{} jobs", jobs);
  for (int consumers = choose(1, 3); consumers > 0; --consumers) {
    start("consumer", [&] {
      while (true) {
        queue.get({});
        yield();
        queue.ack();
      }
    });
  }
  for (int victims = choose(0, 2); victims > 0; --victims) {
    for (int delay = choose(0, 8); delay > 0; --delay) yield();
    tasks[choose(std::size_t{0}, tasks.size() - 1)].cancel();
  }
  sleep_for(1s);
  sometimes(queue.queue().items().empty() && jobs > 0, "drained");
  tasks.clear();
  cleanup.finish();
}

template <class Queue>
Report checked(std::uint64_t seed = 1) {
  return check(traffic<Queue>, {.runs = 20'000, .seed = seed, .out = "", .shrink_runs = 2000});
}

TEST_CASE("the queue keeps its properties under any traffic") {
  HEDDLE_CHECK(traffic<BoundedQueue>, {.seed = 1, .out = ""});
}

TEST_CASE("generated traffic finds each defect of the queue") {
  CHECK(checked<CapacityOffByOne>().failure.value().property == "capacity");
  CHECK(checked<NoRecheckAfterWake>().failure.value().property == "capacity");
  CHECK(checked<CancelledGetDropsItem>().failure.value().property == "exactly_once");
  CHECK(checked<JoinOnEmpty>().failure.value().property == "join_after_acks");
  CHECK(checked<CancelledWaiterEatsWakeup>().failure.value().property == "no_lost_wakeup");
  CHECK(checked<WaiterLeftBehind>().failure.value().property == "cancellation_cleanup");
}

TEST_CASE("lifo shrinks to two items") {
  const Report report = checked<Lifo>(GENERATE(range<std::uint64_t>(0, 5)));
  CHECK_THAT(report.text, says("fifo: job-") && says(" 2 jobs"));
  CHECK(report.failure.value().preemptions == 0);
}

}  // namespace
}  // namespace heddle::model
