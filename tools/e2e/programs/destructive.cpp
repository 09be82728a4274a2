// Each case harms its own process, and most only when an update is lost.
#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <string_view>

#include "cases.hpp"

namespace {

bool loses_an_update() {
  std::atomic<int> total{0};
  const auto add = [&] {
    for (int round = 0; round < 3; ++round) total = total + 1;
  };
  together(add, add);
  std::printf("total %d\n", total.load());
  return total != 6;
}

/// Overwrites the C library's heap, which holds heddle's own state, and all shared memory.
[[gnu::no_sanitize_thread]] void scribble() {
  std::FILE* maps = std::fopen("/proc/self/maps", "r");
  char line[512];
  while (std::fgets(line, sizeof line, maps) != nullptr) {
    char* end = nullptr;
    const unsigned long begin = std::strtoul(line, &end, 16);
    const unsigned long size = std::strtoul(end + 1, nullptr, 16) - begin;
    if (std::strstr(line, "[heap]") == nullptr && std::strstr(line, " rw-s ") == nullptr) continue;
    for (unsigned long offset = 0; offset < size && offset < (1UL << 24); ++offset)
      reinterpret_cast<volatile char*>(begin)[offset] = 0x55;
  }
}

void close_every_descriptor() { close_range(3, ~0U, 0); }

}  // namespace

Cases cases() {
  return {{"assertion", [] { assert(!loses_an_update()); }},
          {"kill", [] { loses_an_update() && raise(SIGKILL); }},
          {"raw_exit", [] { loses_an_update() && syscall(SYS_exit_group, 5); }},
          {"own_handler",
           [] {
             std::signal(SIGABRT, SIG_DFL);
             if (loses_an_update()) std::abort();
           }},
          {"scribble",
           [] {
             if (loses_an_update()) scribble();
           }},
          {"close_and_kill",
           [] {
             close_every_descriptor();
             loses_an_update() && raise(SIGKILL);
           }},
          {"close", close_every_descriptor},
          {"exec", [] { execlp("true", "true", nullptr); }}};
}
