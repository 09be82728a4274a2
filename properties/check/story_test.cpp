// What the report of a check says of the user's values, calls and faults.
#include <heddle/heddle.hpp>
#include <map>
#include <memory>
#include <ostream>
#include <testing/catch.hpp>

namespace {

using namespace std::chrono_literals;
using heddle::Report;

struct Streamed {
  int number;
  friend std::ostream& operator<<(std::ostream& out, const Streamed& it) {
    return out << "streamed " << it.number;
  }
};

/// Its `showValue` takes a step, if it is let.
struct Watchful {
  heddle::Atomic<int>* level;
};
void showValue(const Watchful& it, std::ostream& out) { out << "level " << it.level->load(); }

struct Opaque {};
struct Converting {
  operator int() { return 1; }
};
struct Throwing {};
void showValue(const Throwing& /*it*/, std::ostream& /*out*/) { throw std::runtime_error("no"); }

std::string story_of(const std::function<void()>& body, std::vector<heddle::Fault> faults = {}) {
  const Report report = heddle::check(body, {.seed = 1, .out = "", .faults = std::move(faults)});
  REQUIRE(report.verdict == heddle::Verdict::failed);
  return report.text;
}

template <class T>
std::string story_of_sending(T message) {
  return story_of([&] {
    heddle::Link<T> wire("wire");
    wire.send(message);
    wire.receive();
    heddle::require(false, "end");
  });
}

/// The story of a register that gives these answers to one client's write 1, write 2, read.
std::string story_of_reading(int answer) {
  return story_of([=] {
    heddle::Linearizable<int> history;
    for (const int value : {1, 2})
      history.call(fmt::format("write {}", value), heddle::yield, [=](int& it) { it = value; });
    history.call(
        "read", [=] { return answer; }, [](int& it) { return it; });
  });
}

}  // namespace

TEST_CASE("a story shows what a message holds") {
  CHECK_THAT(story_of_sending(Streamed{3}),
             says("send on link wire: streamed 3") && says("receive from main: streamed 3"));
  CHECK_THAT(story_of_sending(std::map<std::string, std::vector<std::optional<Streamed>>>{
                 {"a", {Streamed{1}, std::nullopt}}}),
             says(R"(: [("a", [streamed 1, nothing])])"));
  CHECK_THAT(story_of_sending(std::pair(1500ms, Opaque())), says(": (1.5s, ?)"));
  CHECK_THAT(story_of_sending(std::variant<Opaque, std::tuple<bool, std::array<int, 2>>>(
                 std::tuple(true, std::array{4, 5}))),
             says(": (true, [4, 5])"));
  CHECK_THAT(story_of_sending(std::string(5000, 'x')),
             says("xx...") && !says(std::string(300, 'x')));
}

TEST_CASE("what cannot be shown is left out") {
  for (const std::string& story :
       {story_of_sending(Opaque()), story_of_sending(Throwing()), story_of_sending(Converting()),
        story_of_sending(std::make_shared<int>(1))})
    CHECK_THAT(story, says("send on link wire  ") && says("end: does not hold"));
}

TEST_CASE("a value that crashes when it is shown leaves the verdict alone", "[unsanitized]") {
  CHECK_THAT(story_of_sending(Watchful{nullptr}),
             says("end: does not hold") && says("showing one has crashed"));
}

TEST_CASE("to show a value takes no step") {
  const std::string story = story_of([] {
    heddle::Atomic<int> level{4};
    heddle::Queue<Watchful> jobs;
    jobs.put({&level});
    jobs.get();
    heddle::require(false, "end");
  });
  CHECK_THAT(story, says("put queue jobs: level 4") && says("get queue jobs: level 4"));
}

TEST_CASE("heddle's own locks are named after their variables") {
  struct Till {
    int coins = 0;
    heddle::Mutex drawer;
  };
  const std::string story = story_of([] {
    std::vector<Till> tills(2);
    tills[1].drawer.lock();
    tills[1].drawer.lock();
  });
  CHECK_THAT(story, says("waits for mutex tills[1].drawer at story_test.cpp:") &&
                        says("main holds mutex tills[1].drawer, taken at story_test.cpp:"));
}

TEST_CASE("a fault says which message it hit, and when") {
  const auto body = [] {
    heddle::Network<Streamed> network;
    heddle::sleep_for(2s);
    network["a"].send("b", {9});
    heddle::require(network["b"].try_receive() && !network["b"].receive_for(5s), "once_and_soon");
  };
  CHECK_THAT(
      story_of(body, {{"drop"}}),
      says("needs this fault in main at 2s (step 3): drop of a's message to b (streamed 9)"));
  CHECK_THAT(story_of(body, {{"duplicate"}}), says("duplicate of a's message to b (streamed 9)"));
  CHECK_THAT(story_of(body, {{"delay"}}), says("delay of 1ms for a's message to b (streamed 9)"));
}

TEST_CASE("a crash names each write that it loses") {
  const std::string story = story_of([] {
    heddle::Store<std::string, int> disk("disk");
    heddle::Node node("node", [&] {
      if (disk.read("epoch")) return;
      disk.write("epoch", 1);
      disk.sync();
      disk.write("vote", 7);
    });
    node.join();
    node.restart();
    heddle::require(disk.read("vote").has_value(), "durable");
  });
  CHECK_THAT(story, says(R"(was not synced, and is lost: write store disk: key "vote" = 7)") &&
                        !says(R"(is lost: write store disk: key "epoch")") &&
                        says(R"(read store disk: key "vote" = nothing)"));
}

TEST_CASE("the nearest passing run is told by its value") {
  CHECK_THAT(story_of([] { heddle::require(heddle::choose(300, 900) < 400, "small"); }),
             says("main draws 399, not 400"));
}

TEST_CASE("a history says which single mistakes would account for it") {
  CHECK_THAT(story_of_reading(1), says(R"(main's "write 1" of step 1 was applied twice)") &&
                                      says(R"(main's "write 2" of step 2 was lost)") &&
                                      says("saw a state from before it began") &&
                                      says("<- no order explains this"));
  CHECK_THAT(story_of_reading(3), says("<- no order explains this") && !says("would fit"));
}

TEST_CASE("a model that captures by reference is not called once its call is over") {
  const std::string story = story_of([] {
    heddle::Linearizable<int> history;
    for (const int value : {1, 2})
      history.call(
          "write", [] {}, [&](int& it) { it = value; });
    history.call(
        "read", [] { return 1; }, [](int& it) { return it; });
  });
  CHECK_THAT(story, says("<- no order explains this") && !says("would fit"));
}
