// As copiers.c, inside a check, and with a `new` whose blocks are not malloc's.
#include <cstdlib>
#include <heddle/heddle.hpp>
#include <thread>

extern "C" const char* copy(const char* text, std::size_t size);
/// Adds up what the program's libraries have under names of the C library.
extern "C" int sum();

constexpr std::size_t header = 16;

void* operator new(std::size_t size) {
  auto* start = static_cast<char*>(std::malloc(size + header));
  return start + header;
}
void operator delete(void* block) noexcept {
  if (block != nullptr) std::free(static_cast<char*>(block) - header);
}
void operator delete(void* block, std::size_t /*size*/) noexcept { operator delete(block); }

int main() {
  if (sum() != 7) return 2;
  const heddle::Report report = heddle::check([] {
    std::thread other([] { copy("one", 3); });
    copy("two", 3);
    other.join();
  });
  fmt::print("{}", report.text);
  return report.passed() ? 0 : 1;
}
