#include "cache/audit.hpp"

#include <heddle/require.hpp>

namespace heddle::model::cache {

Audit::Audit(const Policy& policy, std::size_t calls_per_minute)
    : flights_(policy.single_flight),
      freshness_(policy.ttl),
      keys_(policy.typed),
      linearizability_(policy.ttl),
      rate_(calls_per_minute),
      recency_(policy.capacity) {}

void Audit::began(const Lookup& lookup, const Value& argument) {
  keys_.key_made(argument, lookup.key);
  accounting_.began();
}

void Audit::probing(Lookup& lookup) { lookup.probe_called = ++position_; }

void Audit::probed(Lookup& lookup, const Probe& probe) {
  if (probe.expired) expired(lookup.key, lookup.now);
  lookup.probe_returned = ++position_;
  if (probe.outcome == Probe::Outcome::hit) {
    note("probe {} -> hit, from call {}", lookup.key, probe.answer.call);
    linearizability_.hit(lookup, probe.answer);
    freshness_.hit(lookup, probe.answer);
    recency_.used(lookup.key);
    return;
  }
  const bool fetches = probe.outcome == Probe::Outcome::fetch;
  note("probe {} -> miss, {}", lookup.key, fetches ? "fetching" : "waiting");
  linearizability_.missed(lookup);
  if (fetches) flights_.fetch_began(lookup);
}

void Audit::filled(const Lookup& lookup, const Answer& answer, const Fill& fill) {
  note("fill {} from call {} -> {}", lookup.key, answer.call,
       fill.stored ? "stored" : "not stored");
  if (fill.evicted) note("{} is evicted", *fill.evicted);
  flights_.fetch_ended(lookup);
  // Most wrong fills are not linearizable either, so the checkers that can say more go first.
  freshness_.filled(lookup, answer, fill, ++position_);
  recency_.filled(lookup.key, fill);
  linearizability_.filled(lookup, answer, fill, position_);
}

void Audit::abandoned(const Lookup& lookup) { flights_.fetch_ended(lookup); }

void Audit::ended(const Lookup& lookup, const Answer* answer) {
  accounting_.ended(lookup.hit);
  if (answer != nullptr) freshness_.answered(lookup, *answer);
}

void Audit::invalidated(const Key& key, bool dropped) {
  flights_.invalidated(key);
  freshness_.invalidated(key, ++position_);
  recency_.dropped(key);
  linearizability_.invalidated(key, dropped, position_);
}

void Audit::swept(std::span<const Key> dropped, Clock::time_point now) {
  for (const Key& key : dropped) expired(key, now);
}

void Audit::service_called(Clock::time_point now) { rate_.called(now); }

void Audit::expired(const Key& key, Clock::time_point now) {
  note("{} has expired", key);
  recency_.dropped(key);
  linearizability_.expired(key, now, ++position_);
}

}  // namespace heddle::model::cache
