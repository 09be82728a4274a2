#include <heddle/system.hpp>

#include "cache/checked_cache.hpp"
#include "cache/defects/check_then_call.hpp"
#include "cache/defects/double_insert.hpp"
#include "cache/defects/expiry_only_by_sweeper.hpp"
#include "cache/defects/fill_overwrites_invalidation.hpp"
#include "cache/defects/hit_not_promoted.hpp"
#include "cache/defects/racy_counters.hpp"
#include "cache/defects/stampede.hpp"
#include "cache/defects/types_collide.hpp"
#include "cache/defects/unlocked_lookup.hpp"
#include "cache/skewed_keys.hpp"

namespace heddle::model::cache {
namespace {

/// Looks up keys at a steady rate from one task. It catches up after a slow lookup, so the hit rate
/// depends on the keys alone.
void load(CheckedCache& cache, std::uint32_t per_hour, Clock::duration lasting,
          std::uint32_t hot_keys, std::uint32_t cold_keys, std::uint32_t hot_percent,
          std::optional<std::uint64_t> seed) {
  SkewedKeys keys(hot_keys, cold_keys, hot_percent, seed.value_or(1));
  const Clock::duration gap = Clock::duration(std::chrono::hours(1)) / per_hour;
  const Clock::time_point start = Clock::now();
  for (std::int64_t done = 0; done < lasting / gap; ++done) {
    sleep_until(start + done * gap);
    cache.lookup(keys.next());
  }
  sleep_until(start + lasting);
}

const Argument key{"key", "Anything but a list or a map."};

const auto registration =
    System<CheckedCache, Settings>(
        "cache", "A memoising LRU cache, like Python's lru_cache, in front of a slow service.")
        .setting("size", "The most entries that it holds: 0 or more, or unbounded.",
                 &Settings::size)
        .setting("typed", "Whether 1 and 1.0 are different keys.", &Settings::typed)
        .setting("single_flight", "Whether a second caller who misses waits for the first.",
                 &Settings::single_flight)
        .setting("ttl", "An entry expires this long after its fill; by default never.",
                 &Settings::ttl)
        .setting("latency", "How long a call to the service takes.", &Settings::latency)
        .setting("calls_per_minute", "What the service allows. Further callers wait.",
                 &Settings::calls_per_minute, {.at_least = 1})
        .validate(&Settings::validation_error)

        .operation("lookup", "Returns KEY@N, the answer of the service's Nth call.",
                   [](CheckedCache& it, const Value& asked) { return it.lookup(asked).text(); },
                   {key})
        .operation("invalidate", "Drops a key, and returns whether it was cached.",
                   &CheckedCache::invalidate, {key})
        .operation("outage", "From now on calls to the service throw \"the service is down\".",
                   &CheckedCache::outage)
        .operation("restore", "Ends an outage.", &CheckedCache::restore)
        .operation("load", "Looks up random keys at a steady rate, one after another.", load,
                   {{"per_hour", "Lookups an hour.", {.at_least = 1}},
                    {"lasting", "For how long."},
                    {"hot_keys", "How many keys are popular.", {.at_least = 1}},
                    {"cold_keys", "How many others there are.", {.at_least = 1}},
                    {"hot_percent", "The popular keys' share of the lookups.", {.at_most = 100}},
                    {"seed", "Fixes the picks, whatever the search's seed; by default 1."}})

        .observable("lookups", "How many lookups have begun.", &CheckedCache::lookups)
        .observable("hits", "Lookups that found their key cached.", &CheckedCache::hits)
        .observable("misses", "Lookups that did not, errors included.", &CheckedCache::misses)
        .observable("hit_percent", "Hits in 100 lookups.", &CheckedCache::hit_percent)
        .observable("size", "How many entries there are.", &CheckedCache::size)
        .observable("keys", "The cached keys, least recently used first.", &CheckedCache::keys)
        .observable("calls", "How many calls the service got.", &CheckedCache::calls)

        .property("capacity", "It holds one entry for each key, and no more than its size.")
        .property("lru_order", "It evicts only when full, and then the least recently used key.")
        .property("accounting", "Hits plus misses equals lookups.", When::idle,
                  &CheckedCache::check_accounting)
        .property("typed_keys", "Equal numbers share an entry, unless typed keeps them apart.")
        .property("single_flight", "With that setting, one caller at a time fetches a key.")
        .property("never_stale", "No answer outlives its ttl or an invalidation.")
        .property("rate_limit", "The service gets no more calls in any minute than it allows.")
        .property("linearizable", "Each probe, fill and invalidate takes effect at one instant.")

        .defect("double_insert", "The second of two fills adds a second entry.", "capacity",
                use<DoubleInsert>)
        .defect("hit_not_promoted", "A hit does not count as a use.", "lru_order",
                use<HitNotPromoted>)
        .defect("racy_counters", "A counter is read and written in two steps.", "accounting",
                use<RacyCounters>)
        .defect("types_collide", "typed is ignored.", "typed_keys", use<TypesCollide>)
        .defect("stampede", "Nobody waits for a fetch that is under way.", "single_flight",
                use<Stampede>)
        .defect("expiry_only_by_sweeper", "An expired entry is served until the next sweep.",
                "never_stale", use<ExpiryOnlyBySweeper>)
        .defect("fill_overwrites_invalidation", "A fill lands though its key was invalidated.",
                "never_stale", use<FillOverwritesInvalidation>)
        .defect("check_then_call", "The limiter looks for a permit and takes it in two steps.",
                "rate_limit", use<CheckThenCall>)
        .defect("unlocked_lookup", "A probe finds its entry before it takes the lock.",
                "linearizable", use<UnlockedLookup>);

}  // namespace
}  // namespace heddle::model::cache
