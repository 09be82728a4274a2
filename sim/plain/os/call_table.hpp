// What becomes of each system call. docs/system-calls.md lists the same.
#pragma once

#include <array>

#include "plain/os/system_call.hpp"
#include "plain/raw_system_call.hpp"

namespace heddle::detail::plain::os {

enum class Treatment : std::uint8_t {
  refused,    ///< It would leave the simulation, or change the machine. The run has no verdict.
  simulated,  ///< Its handler may still pass it on, if it is about a real file.
  replaced,   ///< Simulated through the C library's function of the same name.
  harmless,   ///< Linux carries it out.
};

struct CallEntry {
  using Handler = long (*)(SystemCall&, const Registers&);

  const char* name = nullptr;  ///< Null for a number that Linux did not have when this was written.
  Treatment treatment = Treatment::refused;
  Handler handler = nullptr;
  /// It has nothing to do in a run that has simulated nothing so far.
  bool needs_machine = false;
  bool gives_descriptor = false;   ///< When Linux carries it out.
  Handler disk_handler = nullptr;  ///< With private files, it comes first.
};

const CallEntry& entry_of_call(long number);

}  // namespace heddle::detail::plain::os
