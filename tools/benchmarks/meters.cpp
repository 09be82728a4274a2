// How time and memory grow with the size of a scenario.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <chrono>

#include "benchmarks/measure.hpp"

namespace heddle::bench {

void meters() {
  constexpr std::size_t samples = 3;
  constexpr std::array sizes{"5,000", "50,000"};
  std::array<std::array<double, samples>, sizes.size()> seconds{};
  std::array<long, sizes.size()> memory{};
  for (std::size_t sample = 0; sample < samples; ++sample) {
    for (std::size_t size = 0; size < sizes.size(); ++size) {
      const auto began = std::chrono::steady_clock::now();
      memory[size] = start({built + "heddle", "run", sources + "city.yaml", "--seed", "1", "--out",
                            "", "--name", sizes[size]});
      seconds[size][sample] =
          std::chrono::duration<double>(std::chrono::steady_clock::now() - began).count();
    }
  }
  fmt::print("\nmeters for a day\n  {:34} {:>10} {:>22} {:>8} {:>8}\n", "", "seconds",
             "lowest and highest", "ratio", "MiB");
  for (std::size_t size = 0; size < sizes.size(); ++size) {
    auto& own = seconds[size];
    std::ranges::sort(own);
    fmt::print("  {:34} {:10.1f} {:11.1f}{:11.1f} {:8.2f} {:8}\n", sizes[size], own[samples / 2],
               own.front(), own.back(), own[samples / 2] / seconds[0][samples / 2],
               memory[size] / 1024);
  }
}

}  // namespace heddle::bench
