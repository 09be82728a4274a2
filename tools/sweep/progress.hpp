#pragma once

#include <string>

#include "sweep/sweep_state.hpp"

namespace heddle::detail {

/// Shows on standard error how far a sweep is: as a bar on a terminal, and else as plain lines.
class Progress {
 public:
  explicit Progress(const SweepState& state);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress() { print_line(""); }

  /// It may be called at any rate.
  void update();
  /// A line that stays.
  void print_line(const std::string& line);

 private:
  const SweepState& sweep_;
  bool on_terminal_;
  bool bar_is_up_ = false;
  double shown_at_;
};

}  // namespace heddle::detail
