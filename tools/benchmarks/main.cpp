#include <fcntl.h>
#include <fmt/format.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <map>

#include "benchmarks/measure.hpp"

namespace heddle::bench {
namespace {

double seconds_for(const Workload& workload, std::uint64_t runs) {
  const auto start = std::chrono::steady_clock::now();
  workload(runs);
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

/// How many runs of `workload` take about `wanted` seconds.
std::uint64_t calibrate(const Workload& workload, double wanted) {
  for (std::uint64_t runs = 1;; runs *= 4) {
    const double seconds = seconds_for(workload, runs);
    if (seconds > wanted / 6)
      return static_cast<std::uint64_t>(static_cast<double>(runs) * wanted / seconds) + 1;
  }
}

}  // namespace

long start(std::vector<std::string> command) {
  std::vector<char*> words;
  for (std::string& word : command) words.push_back(word.data());
  words.push_back(nullptr);
  posix_spawn_file_actions_t quiet;
  posix_spawn_file_actions_init(&quiet);
  for (const int stream : {STDOUT_FILENO, STDERR_FILENO})
    posix_spawn_file_actions_addopen(&quiet, stream, "/dev/null", O_WRONLY, 0);
  pid_t child = 0;
  int status = 1;
  rusage usage{};
  if (posix_spawnp(&child, words[0], &quiet, nullptr, words.data(), environ) == 0)
    wait4(child, &status, 0, &usage);
  posix_spawn_file_actions_destroy(&quiet);
  if (status != 0) throw std::runtime_error(command[0] + " failed");
  return usage.ru_maxrss;
}

std::string Repeater::figures() const {
  return fmt::format("{:8.0f} {:10.0f}{:10.0f}", nanoseconds[nanoseconds.size() / 2],
                     nanoseconds.front(), nanoseconds.back());
}

void time_repeats(std::vector<Repeater>& all) {
  constexpr std::size_t samples = 7;
  for (std::size_t sample = 0; sample < samples; ++sample) {
    for (Repeater& each : all) {
      const Workload workload = [&](std::uint64_t repeats) {
        std::vector<std::string> command = each.command;
        command.push_back(std::to_string(repeats));
        start(command);
      };
      each.nanoseconds.push_back((seconds_for(workload, each.repeats) - seconds_for(workload, 0)) *
                                 1e9 / each.repeats);
    }
  }
  for (Repeater& each : all) std::ranges::sort(each.nanoseconds);
}

void compare(const std::string& title, const std::vector<Contender>& contenders,
             double seconds_each) {
  constexpr std::size_t samples = 7;
  std::vector<std::uint64_t> runs;
  runs.reserve(contenders.size());
  for (const Contender& contender : contenders)
    runs.push_back(calibrate(contender.workload, seconds_each));
  std::vector<std::vector<double>> rates(contenders.size());
  for (std::size_t sample = 0; sample < samples; ++sample) {
    for (std::size_t index = 0; index < contenders.size(); ++index) {
      rates[index].push_back(static_cast<double>(runs[index]) /
                             seconds_for(contenders[index].workload, runs[index]));
    }
  }
  fmt::print("\n{}\n  {:34} {:>10} {:>22} {:>8}\n", title, "", "a second", "lowest and highest",
             "ratio");
  for (std::size_t index = 0; index < contenders.size(); ++index) {
    std::vector<double>& own = rates[index];
    std::ranges::sort(own);
    fmt::print("  {:34} {:10.{precision}f} {:11.{precision}f}{:11.{precision}f} {:8.2f}\n",
               contenders[index].name, own[samples / 2], own.front(), own.back(),
               own[samples / 2] / rates[0][samples / 2],
               fmt::arg("precision", own.back() < 100 ? 2 : 0));
  }
  std::fflush(stdout);
}

}  // namespace heddle::bench

int main(int argc, char** argv) try {
  const std::map<std::string, void (*)()> sections{{"interpreter", heddle::bench::interpreter},
                                                   {"cluster", heddle::bench::cluster},
                                                   {"compiling", heddle::bench::compiling},
                                                   {"computing", heddle::bench::computing},
                                                   {"starting", heddle::bench::starting},
                                                   {"deep", heddle::bench::deep},
                                                   {"disk", heddle::bench::disk},
                                                   {"steps", heddle::bench::steps},
                                                   {"meters", heddle::bench::meters},
                                                   {"network", heddle::bench::network},
                                                   {"search", heddle::bench::search},
                                                   {"speed", heddle::bench::speed},
                                                   {"sweep", heddle::bench::sweep}};
  const std::vector<std::string> wanted(argv + 1, argv + argc);
  for (const std::string& name : wanted) {
    if (!sections.contains(name)) throw std::invalid_argument("there is no section called " + name);
  }
  for (const auto& [name, section] : sections) {
    if (!wanted.empty() && std::ranges::count(wanted, name) == 0) continue;
    // In a process of its own, since a program inherits the peak memory of the one that starts it.
    const pid_t child = fork();
    if (child == 0) {
      section();
      return 0;
    }
    if (int status = 0; child < 0 || waitpid(child, &status, 0) < 0 || status != 0) return 2;
  }
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "bench: %s\n", error.what());
  return 2;
}
