// Catches the system calls that no replaced function sees: those within the C library, and those
// that are written in assembler. It uses Linux's syscall user dispatch, which turns them into
// SIGSYS.
#pragma once

#include <cstdint>
#include <utility>

#include "plain/raw_system_call.hpp"

namespace heddle::detail::plain {

/// That of one OS thread.
class SystemCallTrap {
 public:
  /// Lets the calls of the OS thread through while it lives. No step may be taken meanwhile.
  class Bypass {
   public:
    explicit Bypass(SystemCallTrap& trap) : trap_(trap), was_on_(trap.is_on_) {
      trap.is_on_ = false;
    }
    Bypass(const Bypass&) = delete;
    Bypass& operator=(const Bypass&) = delete;
    ~Bypass() { trap_.is_on_ = was_on_; }

   private:
    SystemCallTrap& trap_;
    bool was_on_;
  };

  /// Tells Linux of it, for the calling OS thread. A fork must do so again. False if Linux refuses.
  bool install();
  void turn(bool on) { is_on_ = on; }
  [[nodiscard]] bool is_on() const { return is_on_; }

 private:
  volatile bool is_on_ = false;  ///< Linux reads it at each call.
};

/// Carries out a trapped call for Linux, in a way that leaves the trap working.
long pass_trapped_call(long number, Registers arguments);

/// Carries out a call that the program has made at `pc`. plain/libc/syscall.cpp defines it.
long handle_trapped_call(long number, const Registers& arguments, std::uintptr_t pc);

}  // namespace heddle::detail::plain
