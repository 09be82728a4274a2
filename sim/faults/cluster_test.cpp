#include <heddle/fault.hpp>
#include <heddle/network.hpp>
#include <heddle/node.hpp>

#include "search/explore_for_test.hpp"

namespace heddle::testing {
namespace {

using Seen = std::set<std::string>;

detail::Rules under(std::vector<Fault> faults) { return {.faults = std::move(faults)}; }

void idle() { sleep_for(Clock::duration::max()); }

/// Has each of a, b and c send to the two others, and gives the pairs that get through.
std::string open_routes(Network<std::string>& network) {
  std::string routes;
  for (const std::string from : {"a", "b", "c"}) {
    for (const std::string to : {"a", "b", "c"}) {
      if (from == to) continue;
      network[from].send(to, from + to);
      routes += network[to].try_receive().value_or("--") + ' ';
    }
  }
  return routes;
}

TEST_CASE("a network has the faults of a link") {
  const auto letters = [] {
    Network<char> network;
    network["from"].send("to", 'a');
    network["from"].send("to", 'b');
    network["to"].close();
    std::string got;
    while (const auto letter = network["to"].receive()) got += *letter;
    return got;
  };
  CHECK(outcomes(letters) == Seen{"ab"});
  CHECK(outcomes(letters, under({{"drop"}})) == Seen{"", "a", "b", "ab"});
  CHECK(outcomes(letters, under({{"duplicate"}})) == Seen{"ab", "aab", "abb", "aabb"});
  CHECK(outcomes(letters, under({{"reorder"}})) == Seen{"ab", "ba"});
  CHECK(outcomes(letters, under({{"delay"}})) == Seen{"ab", "ba"});
}

TEST_CASE("partitions on demand go both ways or one, may be partial, add up, and heal") {
  const auto routes = [] {
    Network<std::string> network{"a", "b", "c"};
    std::string text;
    const auto look = [&] { text += open_routes(network) + '\n'; };
    network.partition("a", {"b", "c"});
    look();
    network.heal();
    network.partition("a", "b");
    look();
    network.partition_one_way("c", {"a", "b"});
    look();
    network.heal();
    look();
    return text;
  };
  CHECK(outcomes(routes) == Seen{"-- -- -- bc -- cb \n"
                                 "-- ac -- bc ca cb \n"
                                 "-- ac -- bc -- -- \n"
                                 "ab ac ba bc ca cb \n"});
  const auto cut = [](const char* other) {
    return verdict([&] { Network<int>{"a", "b"}.partition("a", other); });
  };
  CHECK_THAT(cut("c"), says("there is no node or endpoint \"c\", only a, b"));
  CHECK_THAT(cut("a"), says("a is on both sides"));
}

TEST_CASE("a partition on demand loses what is on its way") {
  const auto arrives_late = [] {
    Network<int> network;
    network["a"].send("b", 1);
    network.partition("a", "b");
    return network["b"].receive_for(1h).has_value() && elapsed() > 0s;
  };
  CHECK(outcomes(arrives_late, under({{"delay"}})) == std::set{false});
}

TEST_CASE("the fault cuts a network in every way, and what it cuts heals in time") {
  const auto routes = [] {
    Network<std::string> network{"a", "b", "c"};
    open_routes(network);
    std::string cut = open_routes(network);
    sleep_for(2s);
    require(open_routes(network).find('-') == std::string::npos, "healed");
    return cut;
  };
  Seen seen;
  const Fault once{.name = "partition", .chance = 0.5, .up_to = 2s, .until = 1s, .at_most = 1};
  CHECK(verdict([&] { seen.insert(routes()); }, under({once}), "random", 3000) == "passed");
  for (const char* shape : {"-- -- -- bc -- cb ", "-- ac -- bc ca cb ", "-- -- ba bc ca cb ",
                            "ab ac -- bc -- cb ", "ab ac ba bc ca cb "})
    CHECK(seen.contains(shape));
}

TEST_CASE("episodes last for a time, and a system is always left alone in the end") {
  std::set<Clock::duration> longest_outages;
  const auto body = [&] {
    Network<int> network;
    const Node server("server", [&] {
      while (const auto number = network["server"].receive())
        network["server"].send("client", *number);
    });
    Clock::duration longest{};
    Clock::time_point answered = Clock::now();
    for (int in_a_row = 0, number = 0; in_a_row < 100; sleep_for(100ms)) {
      network["client"].send("server", ++number);
      std::optional<int> answer;
      while ((answer = network["client"].receive_for(1ms)) && answer != number) {
      }
      in_a_row = answer ? in_a_row + 1 : 0;
      if (answer) longest = std::max(longest, Clock::now() - std::exchange(answered, Clock::now()));
    }
    require(elapsed() < 2h, "progress");
    longest_outages.insert(longest);
  };
  CHECK(verdict(body, under({{"*"}}), "random", 30) == "passed");
  CHECK(*longest_outages.begin() < 1s);
  CHECK(*longest_outages.rbegin() > 5s);
}

TEST_CASE("a cluster that does not recover from an outage fails") {
  const auto body = [] {
    Network<int> network;
    const Node server("server", [&] {
      // It answers only a client that has greeted it since it started.
      while (network["server"].receive() != 0) {
      }
      do network["server"].send("client", 0);
      while (network["server"].receive());
    });
    for (int number = 0; number < 20; ++number, sleep_for(1s)) {
      do network["client"].send("server", number);
      while (!network["client"].receive_for(1s));
    }
  };
  CHECK(verdict(body, {.max_steps = 100'000, .faults = {{"partition"}, {"drop"}}}) == "passed");
  CHECK_THAT(verdict(body, {.max_steps = 5000, .faults = {{"restart"}}}),
             says("so the cluster makes no progress"));
}

TEST_CASE("to stop the faults ends their outages, but not those that were asked for") {
  std::set<bool> was_up;
  const auto body = [&] {
    Network<std::string> network{"a", "b", "c"};
    Atomic<int> ticks;
    const Node node("a", [&] {
      for (Ticker ticker(1s);; ++ticks) ticker.wait();
    });
    network.partition_one_way("b", "c");
    open_routes(network);
    was_up.insert(node.is_up());
    stop_faults();
    settle();
    require(node.is_up() && open_routes(network) == "ab ac ba -- ca cb ", "whole");
    sleep_for(1500ms);
    require(ticks == 1, "goes_on");
  };
  CHECK(verdict(body, under({{"restart", 0.1}, {"partition", 0.2}, {"pause", 0.1}})) == "passed");
  CHECK(was_up == std::set{false, true});
}

TEST_CASE("a crash loses all that was sent to the node, whatever its endpoint is called") {
  for (const char* name : {"node", "inbox"}) {
    const auto received = [&] {
      Network<char> network;
      std::string got;
      Node node("node", [&] {
        network[name].try_receive();
        sleep_for(2s);
        while (true) got += network[name].receive().value();
      });
      settle();
      network["main"].send(name, 'a');
      node.crash();
      network["main"].send(name, 'b');
      node.restart();
      settle();
      network["main"].send(name, 'c');
      sleep_for(1h);
      return got;
    };
    CHECK(outcomes(received, under({{"delay"}})) == Seen{"c"});
  }
}

TEST_CASE("a node that is crashed stays down, and one that is killed keeps what it has written") {
  const auto found = [](void (Node::*stop)()) {
    return outcomes([&] {
      Store<int, int> disk;
      Node node("node", [&] {
        disk.write(0, disk.read(0).value_or(0) + 1);
        idle();
      });
      settle();
      (node.*stop)();
      sleep_for(1h);
      require(!node.is_up() && node.restarts() == 0, "down");
      node.restart();
      settle();
      return disk.read(0).value();
    });
  };
  CHECK(found(&Node::crash) == std::set{1, 2});
  CHECK(found(&Node::kill) == std::set{2});
}

TEST_CASE("a paused node takes no step, wherever its tasks stand") {
  const auto body = [] {
    int steps = 0;
    Semaphore door(0);
    Node node("node", [&] {
      const Task sleeper = spawn([&] { sleep_for(1s), ++steps; });
      const Task waiter = spawn([&] { door.acquire(), ++steps; });
      yield(), ++steps;
      idle();
    });
    node.pause(1min);
    const int before = steps;
    door.release();
    sleep_for(1min - 1ns);
    require(steps == before, "still");
    sleep_for(2s);
    require(steps == 3, "goes_on");
  };
  CHECK(verdict(body, {}, "auto") == "passed");
  CHECK(verdict(body, {}, "exhaustive", 2000) == "passed");
  CHECK_THAT(verdict([] {
               Node node("node", idle);
               node.pause(Clock::duration::max());
               node.join();
             }),
             says("node is paused"));
}

TEST_CASE("the clocks of a node on a network drift and jump, and those of any other do not") {
  const auto spans = [](bool has_endpoint, const Fault& fault) {
    return outcomes(
        [&] {
          Network<int> network{has_endpoint ? "node" : "other"};
          std::pair<Clock::duration, Clock::duration> true_and_own;
          Node("node", [&] {
            const SkewedClock clock;
            const Clock::time_point start = clock.now();
            sleep_for(100s);
            true_and_own = {elapsed(), clock.now() - start};
          }).join();
          return true_and_own;
        },
        under({fault}));
  };
  const auto drifted = spans(true, {.name = "clock_drift", .up_to = 250ms});
  CHECK(drifted.begin()->first == 80s);
  CHECK(drifted.rbegin()->first == 133'333'333'334ns);
  for (const auto& [truly, own] : drifted) CHECK((own >= 100s && own <= 100s + 1ns));
  const auto jumped = spans(true, {"clock_jump", 0.5});
  CHECK(*jumped.begin() == std::pair<Clock::duration, Clock::duration>(100s, 100s - 1h));
  CHECK(*jumped.rbegin() == std::pair<Clock::duration, Clock::duration>(100s, 100s + 1h));
  for (const auto& [has_endpoint, name] :
       {std::pair{false, "clock_drift"}, {false, "clock_jump"}, {true, "*"}})
    CHECK(spans(has_endpoint, {.name = name, .up_to = has_endpoint ? 0s : 1s}).size() == 1);
}

TEST_CASE("a machine needs an instrumented program") {
  CHECK_THAT(verdict([] { const Node node("node", {}, [] {}); }), says("heddle_instrument"));
}

}  // namespace
}  // namespace heddle::testing
