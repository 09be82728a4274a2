// What may go wrong on the simulated network. Each function asks the search whether it does.
#pragma once

#include <cstddef>
#include <string_view>

#include "heddle/fault.hpp"
#include "kernel/virtual_machine.hpp"
#include "plain/thread.hpp"

namespace heddle::detail::plain::os {

class SystemCall;

class NetworkFaults {
 public:
  /// How late something that is sent now arrives.
  Nanos delay(SystemCall& call);
  /// The same between two machines, which a partition may first cut apart.
  static Nanos delay_between(SystemCall& call, HostId from, HostId to);
  /// How many copies of a datagram get from one machine to another.
  static int copies_between(SystemCall& call, HostId from, HostId to);
  /// For how long a connection on loopback is cut off from now; 0 if it is not.
  static Nanos partition(SystemCall& call);
  /// How many of `count` bytes a read gets: `least` or more.
  static std::size_t cut_read(SystemCall& call, std::size_t count, std::size_t least);
  /// How many of `count` bytes a write takes; 0 only if it `may_stall`.
  static std::size_t cut_write(SystemCall& call, std::size_t count, bool may_stall);
  /// How many bytes a new connection holds in each direction; 0 for as many as usual.
  static std::size_t small_buffer(SystemCall& call);
  bool resets(SystemCall& call) { return strikes_rarely(call, "reset", resets_); }
  bool refuses(SystemCall& call) { return strikes_rarely(call, "refuse", refusals_); }
  /// Whether a call that is about to block gives `EINTR`.
  static bool interrupts(SystemCall& call);

 private:
  static bool strikes_rarely(SystemCall& call, std::string_view name, std::uint64_t& strikes);

  Nanos total_delay_ = 0;
  std::uint64_t resets_ = 0;
  std::uint64_t refusals_ = 0;
};

}  // namespace heddle::detail::plain::os
