#include "memory/benign_races.hpp"

#include <dlfcn.h>
#include <link.h>

#include <algorithm>
#include <atomic>
#include <map>
#include <mutex>

#include "base/real_lock.hpp"

namespace heddle::detail {
namespace {

RealLock benign_lock;
/// The end of each range, by its beginning. No two overlap.
std::atomic<std::map<std::uintptr_t, std::uintptr_t>*> benign_ranges{nullptr};

}  // namespace

void allow_races(std::uintptr_t begin, std::uintptr_t end) {
  if (end <= begin) return;
  const std::lock_guard lock(benign_lock);
  if (benign_ranges == nullptr) benign_ranges = new std::map<std::uintptr_t, std::uintptr_t>;
  auto& ranges = *benign_ranges;
  auto next = ranges.lower_bound(end);
  while (next != ranges.begin() && std::prev(next)->second > begin) {
    --next;
    begin = std::min(begin, next->first);
    end = std::max(end, next->second);
    next = ranges.erase(next);
  }
  ranges.emplace(begin, end);
}

void allow_races_on_libcxx_streams() {
  for (const char* name :
       {"_ZNSt3__13cinE", "_ZNSt3__14coutE", "_ZNSt3__14cerrE", "_ZNSt3__14clogE",
        "_ZNSt3__14wcinE", "_ZNSt3__15wcoutE", "_ZNSt3__15wcerrE", "_ZNSt3__15wclogE"}) {
    const void* stream = dlsym(RTLD_DEFAULT, name);
    Dl_info found{};
    void* symbol = nullptr;
    if (stream == nullptr || dladdr1(stream, &found, &symbol, RTLD_DL_SYMENT) == 0 ||
        symbol == nullptr)
      continue;
    const auto begin = reinterpret_cast<std::uintptr_t>(stream);
    allow_races(begin, begin + static_cast<const ElfW(Sym)*>(symbol)->st_size);
  }
}

void forget_allowed_races(std::uintptr_t begin, std::uintptr_t end) {
  auto* ranges = benign_ranges.load();
  if (ranges == nullptr || end <= begin) return;
  const std::lock_guard lock(benign_lock);
  ranges->erase(ranges->lower_bound(begin), ranges->lower_bound(end));
}

bool are_races_allowed(std::uintptr_t begin, std::uintptr_t end) {
  const auto* ranges = benign_ranges.load();
  if (ranges == nullptr) return false;
  const std::lock_guard lock(benign_lock);
  const auto next = ranges->lower_bound(end);
  return next != ranges->begin() && std::prev(next)->second > begin;
}

}  // namespace heddle::detail
