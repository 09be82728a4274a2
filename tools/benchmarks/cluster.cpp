// How fast a cluster is simulated, and what a message costs, with few nodes and with many.
#include <fmt/format.h>

#include "benchmarks/measure.hpp"

namespace heddle::bench {

void cluster() {
  // Of one run of heartbeats.cpp.
  constexpr double simulated_seconds = 60;
  constexpr double messages_of_node = 1200;
  std::vector<Repeater> settings;
  for (const std::string kind : {"network", "tcp"}) {
    const bool has_machines = kind == "tcp";
    const std::string program = built + (has_machines ? "bench-machines" : "bench-heartbeats");
    for (const char* faults : {"quiet", "faulty"}) {
      for (const int nodes : {3, 30}) {
        settings.push_back({fmt::format("{}, {}", kind, faults),
                            {program, kind, faults, std::to_string(nodes)},
                            (has_machines ? 900 : 1800) / nodes});
      }
    }
  }
  time_repeats(settings);
  fmt::print("\nheartbeats in a cluster\n  {:16} {:>5} {:>24} {:>14} {:>20}\n", "", "nodes",
             "cluster-seconds a second", "ns a message", "lowest and highest");
  for (Repeater& each : settings) {
    const double speed = simulated_seconds * 1e9 / each.nanoseconds[each.nanoseconds.size() / 2];
    for (double& time : each.nanoseconds) time /= messages_of_node * std::stoi(each.command.back());
    fmt::print("  {:16} {:>5} {:24.0f}       {}\n", each.name, each.command.back(), speed,
               each.figures());
  }
}

}  // namespace heddle::bench
