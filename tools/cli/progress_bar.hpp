#pragma once

#include <string>

namespace heddle::detail {

/// Shows on standard error how far a command is: as a bar on a terminal, and else as plain lines.
class ProgressBar {
 public:
  /// Its times are seconds since the command began.
  explicit ProgressBar(double now);
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar() { print_line(""); }

  /// Whether it is time to call `show` again.
  [[nodiscard]] bool is_due(double now) const;
  void show(double now, double share, const std::string& counts, bool has_failure);
  /// A line that stays.
  void print_line(const std::string& line);
  /// Takes the bar off the screen, until it is next shown.
  void erase();

 private:
  bool on_terminal_;
  bool is_up_ = false;
  double shown_at_;
};

}  // namespace heddle::detail
