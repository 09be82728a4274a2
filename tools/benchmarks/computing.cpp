// Programs that take few steps and make many accesses. They are built twice, with heddle-c++ and
// with ThreadSanitizer. Argument: the name of one.
#include <algorithm>
#include <cstdint>
#include <map>
#include <numeric>
#include <string>
#include <string_view>
#include <thread>
#include <unordered_map>
#include <vector>

namespace {

std::uint64_t next_random(std::uint64_t& state) {
  state = state * 6364136223846793005 + 1442695040888963407;
  return state >> 33;
}

/// Gives the sum of what the two threads found.
template <class Work>
std::uint64_t in_two_threads(Work work) {
  std::uint64_t other = 0;
  std::thread thread([&] { other = work(1); });
  const std::uint64_t own = work(0);
  thread.join();
  return own + other;
}

std::uint64_t matrices() {
  constexpr std::size_t side = 256;
  const std::vector<std::uint64_t> left(side * side, 3);
  const std::vector<std::uint64_t> right(side * side, 5);
  std::vector<std::uint64_t> product(side * side);
  return in_two_threads([&](std::size_t half) {
    for (std::size_t row = half; row < side; row += 2) {
      for (std::size_t column = 0; column < side; ++column) {
        for (std::size_t index = 0; index < side; ++index)
          product[row * side + column] += left[row * side + index] * right[index * side + column];
      }
    }
    return product[half * side];
  });
}

std::uint64_t sorting() {
  return in_two_threads([](std::uint64_t state) {
    std::vector<std::uint32_t> numbers(400'000);
    for (std::uint32_t& number : numbers) number = static_cast<std::uint32_t>(next_random(state));
    std::ranges::sort(numbers);
    return numbers.back();
  });
}

std::uint64_t containers() {
  return in_two_threads([](std::uint64_t state) {
    std::map<std::uint64_t, std::uint64_t> tree;
    std::unordered_map<std::string, std::uint64_t> table;
    for (int round = 0; round < 200'000; ++round) {
      tree[next_random(state) % 20'000] += ++table[std::to_string(next_random(state) % 20'000)];
      tree.erase(next_random(state) % 20'000);
    }
    return tree.size();
  });
}

std::uint64_t bytes() {
  return in_two_threads([](std::uint64_t state) {
    std::vector<unsigned char> text(1 << 20);
    for (unsigned char& letter : text) letter = static_cast<unsigned char>(next_random(state));
    std::vector<std::uint32_t> counts(256);
    for (int round = 0; round < 8; ++round) {
      for (unsigned char& letter : text) ++counts[++letter];
    }
    return counts[0];
  });
}

constexpr std::size_t words_in_100_mib = (std::size_t{100} << 20) / sizeof(std::uint64_t);

std::uint64_t streaming() {
  std::vector<std::uint64_t> words(words_in_100_mib);
  std::iota(words.begin(), words.end(), 1);
  return in_two_threads([&](std::uint64_t sum) {
    for (const std::uint64_t word : words) sum += word;
    return sum;
  });
}

std::uint64_t scattered() {
  std::vector<std::uint64_t> words(words_in_100_mib);
  return in_two_threads([&](std::uint64_t half) {
    std::uint64_t state = half;
    std::uint64_t sum = 0;
    for (int round = 0; round < 4'000'000; ++round)
      sum += ++words[next_random(state) % (words.size() / 2) * 2 + half];
    return sum;
  });
}

}  // namespace

int main(int count, char** words) {
  const std::map<std::string_view, std::uint64_t (*)()> programs{
      {"matrices", matrices}, {"sorting", sorting},     {"containers", containers},
      {"bytes", bytes},       {"streaming", streaming}, {"scattered", scattered}};
  return count == 2 && programs.contains(words[1]) && programs.at(words[1])() != 0 ? 0 : 1;
}
