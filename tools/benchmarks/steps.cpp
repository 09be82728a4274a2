// What one step costs: beside a bare context switch, and with few tasks and many.
#include <fmt/format.h>

#include <array>
#include <boost/context/detail/fcontext.hpp>
#include <heddle/atomic.hpp>

#include "benchmarks/measure.hpp"
#include "benchmarks/primitives.hpp"
#include "runner/in_process_runner.hpp"
#include "search/portfolio.hpp"

namespace heddle::bench {
namespace {

namespace context = boost::context::detail;

/// Four different bodies that do nothing but switch to one of the others at random.
class Floor {
 public:
  void run(std::uint64_t switches) {
    left_ = switches;
    constexpr std::array entries{body<0>, body<1>, body<2>, body<3>};
    for (std::size_t index = 0; index < entries.size(); ++index) {
      contexts_[index] =
          context::make_fcontext(stacks_[index].data() + stack_size, stack_size, entries[index]);
    }
    last_ = host;
    context::jump_fcontext(contexts_[0], this);
  }

 private:
  static constexpr std::size_t stack_size = 66'000;
  static constexpr std::size_t host = 4;

  template <std::size_t self>
  static void body(context::transfer_t from) {
    Floor& floor = *static_cast<Floor*>(from.data);
    while (true) {
      floor.contexts_[std::exchange(floor.last_, self)] = from.fctx;
      const std::size_t next = floor.left_-- == 0 ? host : (self + 1 + floor.rng_.below(3)) % 4;
      from = context::jump_fcontext(floor.contexts_[next], &floor);
    }
  }

  std::vector<std::array<std::byte, stack_size>> stacks_{4};
  std::array<context::fcontext_t, 5> contexts_{};
  std::size_t last_ = host;
  std::uint64_t left_ = 0;
  detail::Rng rng_;
};

/// Each task takes turns at a counter of its own and a shared one under a lock.
void crowd(int tasks, int steps) {
  Mutex mutex;
  int total = 0;
  TaskGroup group;
  const int rounds = steps / 3 / tasks;
  for (int task = 0; task < tasks; ++task) {
    group.spawn("task", [&] {
      Atomic<int> own{0};
      for (int round = 0; round < rounds; ++round) {
        own.store(round);
        const std::lock_guard lock(mutex);
        ++total;
      }
    });
  }
  group.join();
  if (total != rounds * tasks) throw std::logic_error("crowd lost an update");
}

/// Makes runs of `body` until they have taken so many steps. Pilot runs are left out, since one
/// sample is far shorter than a batch.
Workload stepping(const detail::Body& body, const char* strategy) {
  const auto runner =
      std::make_shared<detail::InProcessRunner>(body, detail::Rules{.max_steps = UINT32_MAX});
  const auto portfolio = std::make_shared<detail::Portfolio>(strategy, 1);
  portfolio->run(*runner, 0);
  return [=, index = std::uint64_t{0}, ahead = std::int64_t{0}](std::uint64_t steps) mutable {
    for (ahead -= static_cast<std::int64_t>(steps); ahead < 0;) {
      index += (index + 1) % detail::batch_size == 0 ? 2 : 1;
      const detail::Outcome& outcome = portfolio->run(*runner, index);
      if (outcome.failed()) throw std::logic_error(outcome.message);
      ahead += static_cast<std::int64_t>(outcome.steps);
    }
  };
}

}  // namespace

void steps() {
  compare("one step", {{"bare switch", [](std::uint64_t switches) { Floor().run(switches); }},
                       {"buffer, random", stepping(buffer<Primitives>, "random")}});
  for (const char* strategy : {"random", "pct", "pos", "surw", "auto"}) {
    constexpr int length = 300'000;
    compare(fmt::format("steps with {}", strategy),
            {{"10,000 tasks", stepping([] { crowd(10'000, length); }, strategy)},
             {"10 tasks", stepping([] { crowd(10, length); }, strategy)}},
            0.8);
  }
  // A whole run at a time.
  const Workload huge = stepping([] { crowd(100'000, 900'000); }, "random");
  compare("runs of a million steps, with random",
          {{"100,000 tasks", [&](std::uint64_t runs) { huge(runs * 1'100'002); }}}, 2);
}

}  // namespace heddle::bench
