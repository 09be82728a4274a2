#pragma once

#include <cstdint>
#include <span>

#include "cache/store.hpp"

namespace heddle::model::cache {

/// The sequence number of an event, from 1. Times would not do, since many calls share one instant.
using Position = std::uint64_t;

/// The state of one lookup in progress.
struct Lookup {
  Key key;
  bool hit = false;         ///< What its first probe found, which is how it counts.
  Clock::time_point now{};  ///< The time given to its latest probe or fill.
  // When the latest probe was called and when it returned. The journal sets both.
  Position probe_called = 0;
  Position probe_returned = 0;
};

/// Observes the cache's calls and their results. No member takes a step, so recording does not
/// change the schedule.
class Journal {
 public:
  virtual ~Journal() = default;

  virtual void began(const Lookup& lookup, const Value& argument) = 0;
  virtual void probing(Lookup& lookup) = 0;
  virtual void probed(Lookup& lookup, const Probe& probe) = 0;
  virtual void filled(const Lookup& lookup, const Answer& answer, const Fill& fill) = 0;
  virtual void abandoned(const Lookup& lookup) = 0;
  /// `answer` is null if the lookup threw or was cancelled.
  virtual void ended(const Lookup& lookup, const Answer* answer) = 0;

  virtual void invalidated(const Key& key, bool dropped) = 0;
  virtual void swept(std::span<const Key> dropped, Clock::time_point now) = 0;
  virtual void service_called(Clock::time_point now) = 0;
};

}  // namespace heddle::model::cache
