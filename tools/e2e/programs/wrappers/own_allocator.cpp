// Has its own `new`, or with OWN_MALLOC its own malloc, over a small pool. A foreign block ends it.
// With an argument, it has a data race.
#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <cstring>
#include <sstream>
#include <string>
#include <thread>

namespace {

constexpr std::size_t header = 16;
alignas(header) char pool[256 << 10];
std::atomic<std::size_t> used;

void* take(std::size_t size) {
  const std::size_t rounded = (size + 2 * header - 1) / header * header;
  const std::size_t start = used.fetch_add(rounded);
  if (start + rounded > sizeof pool) __builtin_trap();
  *reinterpret_cast<std::size_t*>(pool + start) = size;
  return pool + start + header;
}

void give_back(void* block) {
  if (block != nullptr && (block < pool || block > pool + sizeof pool)) __builtin_trap();
}

}  // namespace

#ifdef OWN_MALLOC
extern "C" {
void* malloc(std::size_t size) noexcept { return take(size); }
void* calloc(std::size_t count, std::size_t each) noexcept { return take(count * each); }
void free(void* block) noexcept { give_back(block); }
void* realloc(void* block, std::size_t size) noexcept {
  give_back(block);
  if (block == nullptr) return take(size);
  return std::memcpy(take(size), block, std::min(size, static_cast<std::size_t*>(block)[-2]));
}
}
#else
void* operator new(std::size_t size) { return take(size); }
void operator delete(void* block) noexcept { give_back(block); }
void operator delete(void* block, std::size_t /*size*/) noexcept { give_back(block); }
#endif

int shared;

int main(int count, char** /*words*/) {
  const std::size_t before = used;
  std::ostringstream text;
  std::thread writer([&] { text << std::string(100, 'x').append(100, 'y') << ++shared; });
  if (count > 1) shared = 5;
  writer.join();
  return used > before && text.str().size() == 201 ? 0 : 1;
}
