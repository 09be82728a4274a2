// SQLite's small commits on tmpfs and on private files.
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <heddle/on_exit.hpp>

#include "benchmarks/measure.hpp"

namespace heddle::bench {

void disk() {
  if (!std::filesystem::exists(built + "bench-commits"))
    throw std::runtime_error("disk needs SQLite's headers");
  const std::string folder = fmt::format("/dev/shm/heddle-bench-{}", getpid());
  std::filesystem::create_directory(folder);
  const OnExit clean_up([&] { std::filesystem::remove_all(folder); });
  const auto simulated = [](std::vector<std::string> flags) {
    flags.insert(flags.begin(),
                 {built + "heddle", "exec", "--out", "", "--seed", "1", "--runs", "1"});
    flags.insert(flags.end(), {"--", built + "bench-commits-exec"});
    return flags;
  };
  fmt::print("\na commit of one row to SQLite\n  {:36} {:>8} {:>20}\n", "", "ns",
             "lowest and highest");
  // So many that heddle does not repeat the run to see whether it is deterministic.
  for (const auto& [journal, commits] : {std::pair{"DELETE", 100'000}, {"WAL", 200'000}}) {
    std::vector<Repeater> all{
        {"tmpfs", {built + "bench-commits"}, commits},
        {"heddle exec --private-files", simulated({"--private-files"}), commits},
        {"heddle exec --recover", simulated({"--recover", "/dev/shm DELETE 0"}), commits}};
    for (Repeater& each : all) each.command.insert(each.command.end(), {folder, journal});
    time_repeats(all);
    for (const Repeater& each : all)
      fmt::print("  {:7} {:28} {}\n", journal, each.name, each.figures());
  }
}

}  // namespace heddle::bench
