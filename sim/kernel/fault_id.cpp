#include "kernel/fault_id.hpp"

#include <array>
#include <map>

#include "base/real_lock.hpp"
#include "base/rng.hpp"

namespace heddle::detail {
namespace {

// Static data with no initialiser, since in a plain program those run within a run.
constinit RealLock interning;

}  // namespace

FaultId FaultId::named(std::string_view name) {
  // Never freed, so that ids stay valid in static destructors.
  static constinit std::map<std::string, Entry, std::less<>>* entries = nullptr;
  if (name.empty()) return {};
  const std::lock_guard lock(interning);
  if (entries == nullptr) entries = new std::map<std::string, Entry, std::less<>>;
  auto found = entries->find(name);
  if (found == entries->end()) {
    Entry entry{std::string(name)};
    for (const char letter : name)
      entry.hash = derive(entry.hash, static_cast<unsigned char>(letter));
    found = entries->emplace(name, std::move(entry)).first;
  }
  return FaultId(&found->second);
}

FaultId FaultId::with_only_tag(std::uint8_t tag) {
  static constinit std::array<const Entry*, UINT8_MAX + 1> entries{};
  const std::lock_guard lock(interning);
  if (entries[tag] == nullptr) entries[tag] = new Entry{"", tag};
  return FaultId(entries[tag]);
}

}  // namespace heddle::detail
