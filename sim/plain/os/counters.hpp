// The files that hold a number: eventfd and timerfd.
#pragma once

#include "plain/os/system_call.hpp"
#include "plain/os/timer.hpp"

namespace heddle::detail::plain::os {

class EventCounter final : public File {
 public:
  EventCounter(std::uint64_t initial, int its_flags);

  Events readiness() override { return (count != 0 ? POLLIN : 0) | (count < most ? POLLOUT : 0); }
  long read(SystemCall& call, Buffers& into) override;
  long write(SystemCall& call, Buffers& from) override;
  [[nodiscard]] std::string kind() const override { return "eventfd"; }

  std::uint64_t count;
  const bool is_semaphore;

 private:
  static constexpr std::uint64_t most = UINT64_MAX - 1;
};

class TimerFile final : public File {
 public:
  TimerFile(clockid_t its_clock, int its_flags) : File(O_RDWR | its_flags), clock(its_clock) {}

  Events readiness() override { return schedule_.next <= this_thread->run.now() ? POLLIN : 0; }
  long read(SystemCall& call, Buffers& into) override;
  [[nodiscard]] std::string kind() const override { return "timerfd"; }
  [[nodiscard]] std::string describe() const override {
    return label() + (schedule_.next == never ? ", which is not set" : "");
  }

  [[nodiscard]] const Schedule& schedule() const { return schedule_; }
  void set(const Schedule& schedule);

  const clockid_t clock;

 private:
  void expire() { notify(POLLIN); }

  /// As in Linux, it moves on only when it is read, so a timer that nobody reads lets a run end.
  Schedule schedule_;
  Timer timer_ = Timer::calling<&TimerFile::expire>(this);
};

}  // namespace heddle::detail::plain::os
