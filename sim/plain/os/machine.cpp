#include "plain/os/machine.hpp"

#include <fmt/format.h>
#include <sys/eventfd.h>

#include "plain/os/counters.hpp"
#include "plain/os/pipe.hpp"
#include "plain/raw_system_call.hpp"
#include "plain/runtime.hpp"

namespace heddle::detail::plain::os {

namespace {

/// Far from the numbers that the descriptors are to get.
int moved_aside(long descriptor, int least) {
  const long moved = raw_system_call(SYS_fcntl, descriptor, F_DUPFD_CLOEXEC, least);
  raw_system_call(SYS_close, descriptor);
  return static_cast<int>(moved);
}

}  // namespace

Machine::Machine(Runtime& runtime, Internet& internet, Disk* its_disk)
    : network(internet),
      signals(runtime, *this_thread->host),
      faults(internet.faults),
      disk(its_disk),
      object(internet.object) {
  if (disk != nullptr && this_thread->run.rules.recover) disk->power.begin_boot(descriptors);
}

Machine* Machine::find(const Thread& self) { return static_cast<Machine*>(self.host->system); }

Machine& Machine::of(Thread& self) {
  OperatingSystem*& system = self.host->system;
  if (system == nullptr) {
    const Remains* remains = self.run.boot->remains;
    Disk* disk = self.host->private_disk != 0
                     ? make_for_run<Disk>(remains != nullptr ? &remains->disk : nullptr)
                     : nullptr;
    system = make_for_run<Machine>(self.runtime, *make_for_run<Internet>(), disk);
  }
  return static_cast<Machine&>(*system);
}

std::string Machine::describe_wait(const TaskState& task) const {
  const BlockedCall& call = waits.at(task.id);
  return fmt::format("waits in {} for {}", call.name, call.waiter->describe());
}

Nanos Machine::next_signal_time() const {
  Nanos time = alarm.schedule().next;
  for (const auto& [id, timer] : timers) time = std::min(time, timer.schedule().next);
  return time;
}

void Machine::end_run_of_check() {
  if (disk) disk->files.mappings.close_copies();
  keep_open_descriptors();
}

// A library may keep a pipe for the life of the process, as libuv does. The limit keeps a test that
// leaks one in each run from using up all numbers.
void Machine::keep_open_descriptors() {
  constexpr int most_kept = 128;
  std::map<const void*, std::array<int, 2>> made;
  for (int number = 0; number < std::min(descriptors.end(), most_kept); ++number) {
    const File* file = descriptors.find(number);
    const auto* end = dynamic_cast<const PipeEnd*>(file);
    const auto* counter = dynamic_cast<const EventCounter*>(file);
    if ((end == nullptr && counter == nullptr) || is_really_open(number)) continue;
    const auto [entry, is_new] = made.try_emplace(
        end != nullptr ? static_cast<const void*>(end->pipe.get()) : counter, std::array{-1, -1});
    std::array<int, 2>& real = entry->second;
    if (is_new && end != nullptr) {
      raw_system_call(SYS_pipe2, real.data(), O_NONBLOCK);
      for (int& each : real) each = moved_aside(each, most_kept);
      raw_system_call(SYS_write, real[1], end->pipe->bytes.view().data(), end->pipe->bytes.size());
    } else if (is_new) {
      real[0] = moved_aside(
          raw_system_call(SYS_eventfd2, 0, counter->is_semaphore ? EFD_SEMAPHORE : 0), most_kept);
      raw_system_call(SYS_write, real[0], &counter->count, sizeof counter->count);
    }
    const int source = real[end != nullptr && !end->reads() ? 1 : 0];
    raw_system_call(SYS_fcntl, source, F_SETFL, file->flags & O_NONBLOCK);
    raw_system_call(SYS_dup3, source, number,
                    descriptors.entry(number).closes_on_exec ? O_CLOEXEC : 0);
  }
  for (const auto& [file, real] : made) {
    for (const int each : real) raw_system_call(SYS_close, each);
  }
}

}  // namespace heddle::detail::plain::os
