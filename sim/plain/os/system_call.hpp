#pragma once

#include <csignal>
#include <string_view>

#include "plain/clocks.hpp"
#include "plain/os/buffers.hpp"
#include "plain/os/file.hpp"

namespace heddle::detail::plain::os {

class Machine;

/// A result that no call has: the descriptor is a real one, and Linux is to answer.
inline constexpr long pass_on = LONG_MIN;
/// A signal has cut a wait short. The call is made again if its handler has `SA_RESTART`.
inline constexpr long interrupted = -512;

/// The files that a blocked call waits for.
class Waiter {
 public:
  void watch(File& file, Events events) { watches_.emplace_back(file, events, gate); }
  [[nodiscard]] std::string describe() const;

  Gate gate;
  bool watches_real_file = false;
  bool has_seen_all_idle = false;

 private:
  struct Held {
    FileRef held;
  };
  struct Watch final : Held, Listener {
    Watch(File& its_file, Events its_events, Gate& its_gate)
        : Held{its_file.shared_from_this()},
          Listener(its_file),
          wanted(its_events),
          gate(its_gate) {}
    void on_events(Events events) override {
      if ((events & (wanted | always_reported)) != 0)
        this_thread->run.scheduler.set_gate(gate, true);
    }
    Events wanted;
    Gate& gate;
  };
  List<Watch> watches_;
};

/// One simulated call, from its first step to its result.
class SystemCall {
 public:
  SystemCall(Thread& its_thread, Machine& its_machine, const char* its_name,
             std::uintptr_t its_caller)
      : self(its_thread), run(self.run), machine(its_machine), name(its_name), caller(its_caller) {}

  /// Takes the call's first step. Other threads may run, so look at nothing before it.
  void begin();
  /// Names the file in the story.
  void concerns(File& file);
  /// Adds a path to what the story calls it.
  void concerns(const char* path);
  /// Adds to the story, if one is being written.
  template <class Text>
  void tell(Text text) {
    if (run.recording()) add_to_story(text());
  }
  void tell_bytes(const Buffers& buffers);
  void tell_result(long result);
  void tell_fault(std::string_view text, Nanos length = 0);
  /// Says that this step sends to a socket, and gives a number for `mark_receipt`. That is 0 unless
  /// the run is for a report.
  std::uint64_t mark_send();
  void mark_receipt(std::uint64_t sent_in);
  /// Faults that do not know of this call may now add to the story.
  void allow_for_faults() { may_follow_fault_ = true; }

  /// Gives 0 when it is worth looking again, or `-ETIMEDOUT` or `interrupted`.
  long wait(Waiter& waiter, Nanos deadline);

  /// Calls `attempt` until it gives something other than `-EAGAIN`, and waits for `events` between
  /// attempts. `timeout` is 0 for a call that must not block.
  template <class Attempt>
  long retry(File& file, Events events, Nanos timeout, Attempt attempt) {
    long result = attempt();
    if (result != -EAGAIN || timeout == 0) return result;
    const Nanos deadline = time_after(self, timeout);
    Waiter waiter;
    waiter.watch(file, events);
    while (result == -EAGAIN) {
      const long stop = wait(waiter, deadline);
      if (stop == -ETIMEDOUT) return -EAGAIN;
      if (stop != 0) return timeout == never ? stop : -EINTR;
      self.acquire(file.order);
      result = attempt();
    }
    return result;
  }

  [[noreturn]] void refuse(std::string_view what) const;

  Thread& self;
  Execution& run;
  Machine& machine;
  const char* name;
  std::uintptr_t caller;  ///< The instrumented code that made it, or 0.
  /// It has changed nothing even if it succeeds, so a loop of such calls is a spin.
  bool only_looked = false;
  bool has_begun = false;
  /// A thread's number in it is never that of the one real thread, even if the two are equal.
  bool names_simulated_thread = false;
  bool is_from_loader = false;  ///< The dynamic linker has made it.
  /// The mask to go back to, once the handlers of an interrupting signal have run.
  std::optional<sigset_t> earlier_mask;

 private:
  void add_to_story(const std::string& text);

  std::string subject_;  ///< Only while a story is written.
  Vector<std::uint64_t> further_receipts_;
  bool is_told_ = false;
  bool may_follow_fault_ = false;
};

inline Nanos timeout_of(const File& file) { return file.blocks() ? never : 0; }

}  // namespace heddle::detail::plain::os
