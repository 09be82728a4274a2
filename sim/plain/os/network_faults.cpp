#include "plain/os/network_faults.hpp"

#include <fmt/format.h>

#include <array>

#include "plain/os/rare_faults.hpp"
#include "plain/os/system_call.hpp"

namespace heddle::detail::plain::os {

namespace {

constexpr Nanos longest_delay = 100'000'000;

std::uint64_t offer(Execution& run, std::string_view name, std::uint64_t bound) {
  const Fault* rule = bound != 0 ? faults_of(run).rule_for(name) : nullptr;
  return rule != nullptr ? faults_of(run).offer(name, *rule, bound) : 0;
}

Nanos offer_hold_up(SystemCall& call, std::string_view name, Nanos usual) {
  const Nanos length = faults_of(call.run).offer_length(name, usual);
  if (length == 0) return 0;
  faults_of(call.run).note_delay(length);
  call.tell_fault(name, length);
  return length;
}

void prepare_story(SystemCall& call, HostId from, HostId to) {
  call.allow_for_faults();
  if (!call.run.recording()) return;
  FaultInjector& faults = faults_of(call.run);
  faults.describe_message(fmt::format("what {} sends to {}", faults.cluster().names_of({from}),
                                      faults.cluster().names_of({to})));
}

}  // namespace

// By default delays stop once they add up to the longest one. Otherwise a long conversation would
// run into timeouts that no working network comes near.
Nanos NetworkFaults::delay(SystemCall& call) {
  const Fault* rule = faults_of(call.run).rule_for("net_delay");
  if (rule == nullptr ||
      (total_delay_ >= longest_delay && !rule->up_to && !rule->at_most && !rule->chance))
    return 0;
  const Nanos length = offer_hold_up(call, "net_delay", longest_delay);
  total_delay_ = saturating_add(total_delay_, length);
  return length;
}

Nanos NetworkFaults::delay_between(SystemCall& call, HostId from, HostId to) {
  FaultInjector& faults = faults_of(call.run);
  prepare_story(call, from, to);
  faults.outages().offer_partition(faults.rule_by_name("partition"), from, to);
  return faults.outages().delay_message("net_delay", longest_delay, from, to);
}

int NetworkFaults::copies_between(SystemCall& call, HostId from, HostId to) {
  Outages& outages = faults_of(call.run).outages();
  prepare_story(call, from, to);
  if (outages.strikes_message("drop", from, to)) return 0;
  return outages.strikes_message("duplicate", from, to) ? 2 : 1;
}

// TCP gives up after about a quarter of an hour, so a connection outlives this.
Nanos NetworkFaults::partition(SystemCall& call) {
  return !call.self.host->is_node() && faults_of(call.run).rule_by_name("partition") != nullptr
             ? offer_hold_up(call, "partition", 60 * second)
             : 0;
}

std::size_t NetworkFaults::cut_read(SystemCall& call, std::size_t count, std::size_t least) {
  const std::uint64_t value = count > least ? offer(call.run, "short_io", count - least) : 0;
  if (value == 0) return count;
  if (call.run.recording())
    call.tell_fault(
        fmt::format("short_io: only {} of {} bytes have arrived", least + value - 1, count));
  return least + value - 1;
}

std::size_t NetworkFaults::cut_write(SystemCall& call, std::size_t count, bool may_stall) {
  const std::uint64_t value = offer(call.run, "short_io", may_stall ? count : count - 1);
  if (value == 0) return count;
  if (call.run.recording())
    call.tell_fault(
        fmt::format("short_io: there is room for {} of {} bytes", value % count, count));
  return value % count;
}

// The least is about what Linux leaves a socket under memory pressure.
std::size_t NetworkFaults::small_buffer(SystemCall& call) {
  constexpr std::array<std::size_t, 5> sizes{0, 65536, 16384, 8192, 4096};
  const std::size_t size = sizes.at(offer(call.run, "small_buffer", sizes.size() - 1));
  if (size != 0 && call.run.recording())
    call.tell_fault(fmt::format("small_buffer: the connection holds {} KiB each way", size >> 10));
  return size;
}

bool NetworkFaults::interrupts(SystemCall& call) {
  if (faults_of(call.run).rule_by_name("eintr") == nullptr || offer(call.run, "eintr", 1) == 0)
    return false;
  call.tell_fault("eintr");
  return true;
}

bool NetworkFaults::strikes_rarely(SystemCall& call, std::string_view name,
                                   std::uint64_t& strikes) {
  if (offer_rare_fault(call.run, name, strikes) == 0) return false;
  call.tell_fault(name);
  return true;
}

}  // namespace heddle::detail::plain::os
