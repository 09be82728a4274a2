// An echo exchange on real loopback and in the simulation, with few connections and with many.
#include <fmt/format.h>
#include <sched.h>

#include "benchmarks/measure.hpp"

namespace heddle::bench {

void network() {
  const std::string real = built + "bench-echo";
  const auto simulated = [](const char* faults, const char* connections) {
    return std::vector<std::string>{built + "heddle", "exec", "--out",  "",
                                    "--seed",         "1",    "--runs", "1",
                                    "--faults",       faults, "--",     built + "bench-echo-exec",
                                    connections};
  };
  std::vector<Repeater> settings{
      {"real loopback", {real, "10"}, 20'000},
      {"real loopback, on one core",
       {"taskset", "-c", std::to_string(sched_getcpu()), real, "10"},
       100'000},
      {"heddle exec", simulated("none", "10"), 200'000},
      {"heddle exec", simulated("none", "10000"), 200'000},
      {"heddle exec, default faults", simulated("stall", "10"), 200'000}};
  time_repeats(settings);
  fmt::print("\nan echo of 64 bytes\n  {:28} {:>11} {:>8} {:>20}\n", "", "connections", "ns",
             "lowest and highest");
  for (const Repeater& each : settings)
    fmt::print("  {:28} {:>11} {}\n", each.name, each.command.back(), each.figures());
}

}  // namespace heddle::bench
