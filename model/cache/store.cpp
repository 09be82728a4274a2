#include "cache/store.hpp"

namespace heddle::model::cache {

Key Store::key_of(const Value& argument) const { return make_key(argument, policy_.typed); }

Probe Store::probe(const Key& key, Clock::time_point now) {
  const Lock lock(mutex_);
  return resolve(key, table_.find(key), now);
}

Probe Store::resolve(const Key& key, Entry* entry, Clock::time_point now) {
  if (entry != nullptr && may_serve(*entry, now)) {
    promote(*entry);
    return {.outcome = Probe::Outcome::hit, .answer = entry->answer};
  }
  const bool too_old = entry != nullptr;
  if (too_old) table_.erase(*entry);

  std::shared_ptr<Flight>& flight = flights_[key];
  if (!flight) {
    flight = std::make_shared<Flight>();
    flight->key = key;
  }
  const bool waits = must_wait(*flight);
  if (!waits) ++flight->fetchers;
  return {.outcome = waits ? Probe::Outcome::wait : Probe::Outcome::fetch,
          .flight = flight,
          .expired = too_old};
}

Fill Store::fill(Flight& flight, const Answer& answer, Clock::time_point now) {
  const Lock lock(mutex_);
  Fill result{.stored = may_store(flight) && !already_filled(flight.key)};
  if (result.stored) {
    // Inserting first makes a capacity of 0 no special case: the new entry is the one to go.
    table_.insert(flight.key, answer, now);
    if (table_.key_count() > policy_.capacity) result.evicted = table_.erase(table_.least_recent());
  }
  result.entries = table_.entries().size();
  if (result.entries != 0) result.next_victim = table_.least_recent().key;
  // Even an invalidated answer will do for the waiters, who all asked before the invalidation.
  flight.answer = answer;
  leave(flight);
  return result;
}

void Store::abandon(Flight& flight) {
  const Lock lock(mutex_);
  leave(flight);
}

std::optional<Answer> Store::await(Flight& flight) {
  std::unique_lock lock(mutex_);
  flight.finished.wait(lock, [&] { return flight.fetchers == 0; });
  return flight.answer;
}

bool Store::invalidate(const Key& key) {
  const Lock lock(mutex_);
  // The flight is taken off the table so that later callers start one of their own.
  if (const auto flight = flights_.extract(key)) flight.mapped()->invalidated = true;
  Entry* entry = table_.find(key);
  if (entry != nullptr) table_.erase(*entry);
  return entry != nullptr;
}

std::vector<Key> Store::sweep(Clock::time_point now) {
  const Lock lock(mutex_);
  std::vector<Key> dropped;
  while (table_.oldest() != nullptr && expired(*table_.oldest(), now)) {
    dropped.push_back(table_.erase(*table_.oldest()));
  }
  return dropped;
}

bool Store::expired(const Entry& entry, Clock::time_point now) const {
  return policy_.ttl && now - entry.filled >= *policy_.ttl;
}

void Store::leave(Flight& flight) {
  if (--flight.fetchers != 0) return;
  if (!flight.invalidated) flights_.erase(flight.key);
  if (policy_.single_flight) flight.finished.notify_all();
}

}  // namespace heddle::model::cache
