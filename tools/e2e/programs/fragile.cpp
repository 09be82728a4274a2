// A system whose operations take their process down, each in its own way, if two calls overlap.
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <cstring>
#include <heddle/atomic.hpp>
#include <heddle/system.hpp>
#include <thread>

namespace {

struct Fragile {
  void die(const std::string& way) {
    const bool overlaps = inside.fetch_add(1) != 0;
    inside.fetch_sub(1);
    if (!overlaps) return;
    if (way == "segfault") std::raise(SIGSEGV);
    if (way == "abort") std::abort();
    if (way == "exit") _exit(7);
    if (way == "thread") std::thread([] {}).join();
    if (way == "kill") std::raise(SIGKILL);
    if (way == "throw") throw std::runtime_error("</script> \"<&\x1b\xff\xef\xbf\xbf");
    for (constexpr std::size_t size = 1 << 20; way == "allocate";)
      leaked = std::memset(std::malloc(size), 1, size);
    while (way == "loop") leaked = nullptr;
  }

  heddle::Atomic<int> inside{0};
  void* volatile leaked = nullptr;
};

const auto fragile =
    heddle::System<Fragile>("fragile", "Dies.")
        .operation("die", "If another call overlaps.", &Fragile::die, {{"way", "How."}});

}  // namespace
