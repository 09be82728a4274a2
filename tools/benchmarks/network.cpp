// An echo exchange on real loopback and in the simulation, with few connections and with many.
#include <fmt/format.h>
#include <sched.h>

#include <algorithm>
#include <array>
#include <chrono>

#include "benchmarks/measure.hpp"

namespace heddle::bench {
namespace {

struct EchoSetting {
  const char* name;
  std::vector<std::string> command;
  int connections;
  int exchanges;
  std::vector<double> nanoseconds{};
};

double seconds_of_echo(const EchoSetting& setting, int exchanges) {
  std::vector<std::string> command = setting.command;
  command.insert(command.end(), {std::to_string(setting.connections), std::to_string(exchanges)});
  const auto began = std::chrono::steady_clock::now();
  start(command);
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - began).count();
}

}  // namespace

void network() {
  constexpr std::size_t samples = 7;
  const std::vector<std::string> real{built + "bench-echo"};
  const auto simulated = [](const char* faults) {
    return std::vector<std::string>{built + "heddle", "exec", "--out",  "",
                                    "--seed",         "1",    "--runs", "1",
                                    "--faults",       faults, "--",     built + "bench-echo-exec"};
  };
  std::vector<EchoSetting> settings{
      {"real loopback", real, 10, 20'000},
      {"real loopback, on one core",
       {"taskset", "-c", std::to_string(sched_getcpu()), real[0]},
       10,
       100'000},
      {"heddle exec", simulated("none"), 10, 200'000},
      {"heddle exec", simulated("none"), 10'000, 200'000},
      {"heddle exec, default faults", simulated("stall"), 10, 200'000}};
  // What it takes to start and to connect is taken off.
  for (std::size_t sample = 0; sample < samples; ++sample) {
    for (EchoSetting& each : settings)
      each.nanoseconds.push_back(
          (seconds_of_echo(each, each.exchanges) - seconds_of_echo(each, 0)) * 1e9 /
          each.exchanges);
  }
  fmt::print("\nan echo of 64 bytes\n  {:28} {:>11} {:>8} {:>20}\n", "", "connections", "ns",
             "lowest and highest");
  for (EchoSetting& each : settings) {
    std::ranges::sort(each.nanoseconds);
    fmt::print("  {:28} {:11} {:8.0f} {:10.0f}{:10.0f}\n", each.name, each.connections,
               each.nanoseconds[samples / 2], each.nanoseconds.front(), each.nanoseconds.back());
  }
}

}  // namespace heddle::bench
