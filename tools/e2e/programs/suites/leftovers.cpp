// Each case leaves something behind, and takes other steps if it finds what an earlier run left.
#include <dlfcn.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <clocale>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <iostream>
#include <vector>

#include "../cases.hpp"
#include "updates.hpp"

namespace {

constexpr std::size_t page = 4096;

/// The steps show the value, so the digest does.
void take_steps_for(std::uintptr_t value) {
  for (std::size_t round = std::hash<std::string>()(std::to_string(value)) % 7; round != 0; --round)
    racing_sum(1);
}

/// Calls `look_and_change` before there is anything to choose, and in some runs after that.
template <class Function>
void leave(Function look_and_change) {
  take_steps_for(look_and_change());
  if (racing_sum(1) == 1) take_steps_for(look_and_change());
  racing_sum(1);
}

std::array<std::array<char, page>, 300> pages;

/// Unseen by the compiler's hooks.
[[gnu::no_sanitize_thread]] std::uintptr_t write_wildly() {
  static const std::vector<char> block(100);
  std::uintptr_t sum = 0;
  for (auto& each : pages) sum += ++each[7];
  auto* beyond = reinterpret_cast<volatile char*>(reinterpret_cast<std::uintptr_t>(block.data()));
  beyond[2000] = static_cast<char>(beyond[2000] + 1);
  return sum + beyond[2000];
}

std::uintptr_t use_heap() {
  static std::vector<void*> leaked;
  for (const std::size_t size : {24, 5000, 3'000'000}) leaked.push_back(std::calloc(size, 1));
  return reinterpret_cast<std::uintptr_t>(leaked.back()) + ++*static_cast<char*>(leaked.back());
}

std::uintptr_t use_streams() {
  std::printf("no line break");
  const auto width = static_cast<std::uintptr_t>(std::cout.width(std::cout.width() + 1));
  std::FILE* file = std::fopen("/proc/self/cmdline", "r");
  return width + fileno(file) + std::fgetc(file);
}

std::uintptr_t open_library() {
  const bool was_open = dlopen("libresolv.so.2", RTLD_NOW | RTLD_NOLOAD) != nullptr;
  assert(dlopen("libresolv.so.2", RTLD_NOW) != nullptr);
  return was_open ? 1 : 0;
}

std::uintptr_t map_memory() {
  alignas(page) static std::array<char, page> guarded;
  const int file = open("/dev/zero", O_RDONLY);
  const bool could_write = read(file, guarded.data(), 1) == 1;
  close(file);
  mprotect(guarded.data(), page, could_write ? PROT_READ : PROT_READ | PROT_WRITE);
  void* mapped = mmap(nullptr, page, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  return ++*static_cast<char*>(mapped) + (could_write ? 1 : 0);
}

std::uintptr_t change_process() {
  const bool has_moved = access("self", F_OK) == 0;
  assert(chdir("/proc") == 0);
  const bool ignored = std::signal(SIGUSR1, SIG_IGN) == SIG_IGN;
  return umask(0) + (has_moved ? 1 : 0) + (ignored ? 2 : 0);
}

std::uintptr_t change_library_state() {
  const bool had_variable = std::getenv("LEFT") != nullptr;
  setenv("LEFT", "over", 1);
  const std::string locale = std::setlocale(LC_ALL, nullptr);
  std::setlocale(LC_ALL, "C.UTF-8");
  return locale.size() + (had_variable ? 1 : 0) + static_cast<std::uintptr_t>(random());
}

std::uintptr_t count_in_globals() {
  static int calls = 0;
  thread_local int own_calls = 0;
  return ++calls + ++own_calls;
}

}  // namespace

Cases cases() {
  return {{"globals", [] { leave(count_in_globals); }},
          {"settings",
           [] {
             close(open("settings", O_RDONLY));
             racing_sum(1);
           }},
          {"heap", [] { leave(use_heap); }},
          {"streams", [] { leave(use_streams); }},
          {"library", [] { leave(open_library); }},
          {"wild_writes", [] { leave(write_wildly); }},
          {"mappings", [] { leave(map_memory); }},
          {"process", [] { leave(change_process); }},
          {"library_state", [] { leave(change_library_state); }}};
}
