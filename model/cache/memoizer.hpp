#pragma once

#include <chrono>
#include <functional>
#include <heddle/task.hpp>
#include <utility>

#include "cache/counters.hpp"
#include "cache/journal.hpp"
#include "cache/store.hpp"

namespace heddle::model::cache {

/// A memoised function: probe, compute with no lock held, fill.
class Memoizer {
 public:
  using Function = std::function<Answer(const Value&)>;

  Memoizer(Function function, Store& store, Counters& counters, Journal& journal)
      : function_(std::move(function)), store_(store), counters_(counters), journal_(journal) {
    if (store_.policy().ttl) sweeper_ = spawn("sweeper", [this] { sweep_for_ever(); });
  }

  Answer lookup(const Value& argument) {
    Lookup lookup{.key = store_.key_of(argument)};
    journal_.began(lookup, argument);
    Probe first = probe(lookup);
    lookup.hit = first.outcome == Probe::Outcome::hit;
    counters_.count(lookup.hit);
    Answer answer;
    try {
      answer = complete_lookup(std::move(first), lookup, argument);
    } catch (...) {
      journal_.ended(lookup, nullptr);
      throw;
    }
    journal_.ended(lookup, &answer);
    return answer;
  }

  bool invalidate(const Value& argument) {
    const Key key = store_.key_of(argument);
    const bool dropped = store_.invalidate(key);
    journal_.invalidated(key, dropped);
    return dropped;
  }

 private:
  static constexpr std::chrono::seconds sweep_period{60};

  /// Reading the clock is a step, which a cache without a ttl need not take.
  [[nodiscard]] Clock::time_point now() const {
    return store_.policy().ttl ? Clock::now() : Clock::time_point();
  }

  Probe probe(Lookup& lookup) {
    lookup.now = now();
    journal_.probing(lookup);
    Probe result = store_.probe(lookup.key, lookup.now);
    journal_.probed(lookup, result);
    return result;
  }

  Answer complete_lookup(Probe found, Lookup& lookup, const Value& argument) {
    while (found.outcome == Probe::Outcome::wait) {
      if (auto shared = store_.await(*found.flight)) return std::move(*shared);
      // Another caller's error or cancellation is not this one's.
      found = probe(lookup);
    }
    if (found.outcome == Probe::Outcome::hit) return std::move(found.answer);
    return fetch(*found.flight, lookup, argument);
  }

  Answer fetch(Flight& flight, Lookup& lookup, const Value& argument) {
    Answer answer;
    try {
      answer = function_(argument);
    } catch (...) {
      store_.abandon(flight);
      journal_.abandoned(lookup);
      throw;
    }
    lookup.now = now();
    journal_.filled(lookup, answer, store_.fill(flight, answer, lookup.now));
    return answer;
  }

  void sweep_for_ever() {
    Ticker ticker(sweep_period);
    while (true) {
      const Clock::time_point tick = ticker.wait();
      journal_.swept(store_.sweep(tick), tick);
    }
  }

  Function function_;
  Store& store_;
  Counters& counters_;
  Journal& journal_;
  Task sweeper_;
};

}  // namespace heddle::model::cache
