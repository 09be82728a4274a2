#pragma once

#include <string>

#include "sweep/ledger.hpp"

namespace heddle::detail {

/// Shows on standard error how far a sweep is: as a bar on a terminal, and else as plain lines.
class Progress {
 public:
  explicit Progress(const Ledger& ledger);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress() { say(""); }

  /// It may be called at any rate.
  void update();
  /// A line that stays.
  void say(const std::string& line);

 private:
  const Ledger& ledger_;
  bool on_terminal_;
  bool bar_is_up_ = false;
  double shown_at_;
};

}  // namespace heddle::detail
