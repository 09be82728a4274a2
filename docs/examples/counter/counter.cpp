#include <heddle/heddle.hpp>

int main() {
  const heddle::Report report = heddle::check(
      [] {
        heddle::Atomic<int> total{0};
        auto add = [&] { total.store(total.load() + 1); };
        heddle::Task a = heddle::spawn("a", add), b = heddle::spawn("b", add);
        a.join();
        b.join();
        heddle::require(total.load() == 2, "no_lost_update", "total is {}", total.load());
      },
      {.runs = 1000, .seed = 7});
  fmt::print("{}", report.text);
  return report.passed() ? 0 : 1;
}
