#include <heddle/catch2.hpp>
#include <testing/catch.hpp>

#include "meters/defects/lost_at_3600.hpp"
#include "meters/defects/online_at_3601.hpp"
#include "meters/plant.hpp"

namespace heddle::model {
namespace {

using std::chrono::seconds;

/// Meters that report and then fall silent for about the limit, whatever the limit is.
void silences(MeterSettings settings) {
  settings.silence = seconds(draw(rc::gen::inRange(1, 100'000)));
  Plant plant(settings);
  TaskGroup group;
  for (int meter = choose(1, 4); meter > 0; --meter) {
    group.spawn("meter", [&, name = fmt::format("m{}", meter)] {
      for (int rounds = choose(1, 3); rounds > 0; --rounds) {
        plant.reading(name, choose(499, 501), {});
        const int beyond = choose(-1, 2);
        sleep_for(settings.silence + seconds(beyond));
        plant.tick();
        const bool lost = plant.parts().watch->lost().contains(name);
        sometimes(lost, "lost");
        REQUIRE(lost == (beyond > 0));
      }
    });
  }
  group.join();
  plant.check_totals();
}

template <class Defective>
std::string failure_with() {
  MeterSettings settings;
  use_part<Defective>(settings);
  return check([&] { silences(settings); }, {.seed = 1, .out = "", .faults = {}})
      .failure.value()
      .message;
}

TEST_CASE("a meter is lost one second past any limit") {
  HEDDLE_CHECK([] { silences({}); }, {.runs = 300, .seed = 1, .out = "", .faults = {}});
}

TEST_CASE("a boundary that is off by a second shrinks to the shortest limit") {
  CHECK_THAT(failure_with<LostAt3600>(), says("silent for 1s and the limit is 1s: expected alive"));
  CHECK_THAT(failure_with<OnlineAt3601>(),
             says("silent for 2s and the limit is 1s: expected expired"));
}

TEST_CASE("every reading counts once, whatever the network and the worker do") {
  const auto body = [] {
    Plant plant({.lateness = seconds(600)});
    const auto litres = draw(rc::gen::container<std::vector<int>>(rc::gen::inRange(1, 600)));
    double sent = 0;
    for (const int amount : litres) {
      plant.reading(fmt::format("m{}", amount % 3), amount, {});
      sent += amount;
      sleep_for(seconds(amount * 4));
      plant.tick();
    }
    eventually("all_counted", seconds(600), [&] {
      double counted = 0;
      for (const auto& [meter, days] : plant.parts().usage->totals()) {
        for (const auto& day : days) counted += day.second;
      }
      return counted == sent;
    });
    REQUIRE(plant.errors().empty());
  };
  HEDDLE_CHECK(body, {.runs = 40,
                      .seed = 1,
                      .out = "",
                      .faults = {{.name = "delay", .up_to = seconds(600)},
                                 {.name = "restart", .chance = 0.05},
                                 {"duplicate"},
                                 {"reorder"}}});
}

}  // namespace
}  // namespace heddle::model
