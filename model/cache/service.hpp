#pragma once

#include <cstdint>
#include <heddle/atomic.hpp>
#include <heddle/clock.hpp>
#include <stdexcept>

#include "cache/answer.hpp"
#include "cache/journal.hpp"

namespace heddle::model::cache {

/// The slow service behind the cache.
class Service {
 public:
  Service(Clock::duration latency, Journal& journal) : latency_(latency), journal_(journal) {}

  /// A call that is made during an outage takes as long as any other, and then throws.
  Answer call(const Value& argument) {
    const bool down = down_.load();
    journal_.service_called(Clock::now());
    const std::uint64_t number = ++calls_;
    sleep_for(latency_);
    if (down) throw std::runtime_error("the service is down");
    return {argument, number};
  }

  void set_down(bool down) { down_.store(down); }
  [[nodiscard]] std::uint64_t calls() const { return calls_; }

 private:
  Clock::duration latency_;
  Journal& journal_;
  Atomic<bool> down_{false, "outage"};
  std::uint64_t calls_ = 0;
};

}  // namespace heddle::model::cache
