#pragma once

#include <cstdint>
#include <heddle/condition_variable.hpp>
#include <heddle/mutex.hpp>
#include <memory>
#include <mutex>
#include <optional>
#include <unordered_map>
#include <vector>

#include "cache/lru_table.hpp"
#include "cache/policy.hpp"

namespace heddle::model::cache {

/// The fetches of one key that are under way and began since it was last invalidated.
struct Flight {
  Key key;
  std::size_t fetchers = 0;
  bool invalidated = false;
  ConditionVariable finished{"of a flight"};
  std::optional<Answer> answer{};  ///< For the waiters. Empty if the fetch failed.
};

struct Probe {
  enum class Outcome : std::uint8_t {
    hit,
    fetch,  ///< The caller must fetch, and then call `fill` or `abandon`.
    wait,   ///< Another caller is fetching.
  };
  Outcome outcome;
  Answer answer{};                   ///< Set for a hit.
  std::shared_ptr<Flight> flight{};  ///< Set for a miss.
  bool expired = false;              ///< The probe dropped an expired entry.
};

struct Fill {
  bool stored = false;
  std::optional<Key> evicted{};
  std::size_t entries = 0;  ///< The size of the cache after the fill.
  std::optional<Key> next_victim{};
};

/// The cache's atomic operations. Each ends by releasing the one lock, so they return in the order
/// in which they took effect. The virtual members are the parts that a defect replaces.
class Store {
 public:
  explicit Store(const Policy& policy) : policy_(policy) {}
  virtual ~Store() = default;

  [[nodiscard]] virtual Key key_of(const Value& argument) const;

  virtual Probe probe(const Key& key, Clock::time_point now);
  Fill fill(Flight& flight, const Answer& answer, Clock::time_point now);
  void abandon(Flight& flight);
  /// Waits for another caller's fetch, and returns nothing if that failed.
  std::optional<Answer> await(Flight& flight);
  /// Drops the key's entry, and returns whether there was one.
  bool invalidate(const Key& key);
  /// Drops the expired entries, and returns their keys.
  std::vector<Key> sweep(Clock::time_point now);

  [[nodiscard]] const Policy& policy() const { return policy_; }
  /// Takes no lock: it is for checks and observables, which run between steps.
  [[nodiscard]] const std::list<LruTable::Entry>& entries() const { return table_.entries(); }

 protected:
  using Entry = LruTable::Entry;
  using Lock = std::lock_guard<Mutex>;

  virtual void promote(Entry& entry) { table_.promote(entry); }
  virtual bool already_filled(const Key& key) { return table_.find(key) != nullptr; }
  [[nodiscard]] virtual bool may_serve(const Entry& entry, Clock::time_point now) const {
    return !expired(entry, now);
  }
  [[nodiscard]] virtual bool may_store(const Flight& flight) const { return !flight.invalidated; }
  [[nodiscard]] virtual bool must_wait(const Flight& flight) const {
    return policy_.single_flight && flight.fetchers != 0;
  }

  /// The rest of a probe, given what the table has for the key. The caller holds the lock.
  Probe resolve(const Key& key, Entry* entry, Clock::time_point now);

  Mutex mutex_{"of the cache"};
  LruTable table_;

 private:
  [[nodiscard]] bool expired(const Entry& entry, Clock::time_point now) const;
  void leave(Flight& flight);

  Policy policy_;
  std::unordered_map<Key, std::shared_ptr<Flight>> flights_;
};

}  // namespace heddle::model::cache
