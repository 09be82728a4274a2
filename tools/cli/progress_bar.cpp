#include "cli/progress_bar.hpp"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <utility>

#include "check/settings.hpp"
#include "render/words.hpp"

namespace heddle::detail {

ProgressBar::ProgressBar(double now)
    : on_terminal_(isatty(STDERR_FILENO) != 0 && environment("TERM") != "dumb"), shown_at_(now) {}

bool ProgressBar::is_due(double now) const { return now - shown_at_ >= (on_terminal_ ? 0.1 : 10); }

void ProgressBar::show(double now, double share, const std::string& counts, bool has_failure) {
  shown_at_ = now;
  share = std::clamp(share, 0.0, 1.0);
  const std::string figures =
      fmt::format("{:3.0f}%  {}  {}", 100 * share,
                  duration_text(static_cast<Nanos>(now) * 1'000'000'000), counts);
  if (!on_terminal_) return print_line(figures);

  winsize window{};
  ioctl(STDERR_FILENO, TIOCGWINSZ, &window);
  const std::size_t columns = window.ws_col != 0 ? window.ws_col : 80;
  const std::size_t width = std::min<std::size_t>(30, columns / 4);
  const auto filled = static_cast<std::size_t>(share * static_cast<double>(width));
  std::string bar(filled, '#');
  if (environment("NO_COLOR").empty())
    bar = (has_failure ? "\x1b[31m" : "\x1b[32m") + bar + "\x1b[0m";
  const std::size_t room = columns - std::min(columns, width + 4);
  std::fputs(
      fmt::format("\r[{}{}] {:{}.{}}", bar, std::string(width - filled, '.'), figures, room, room)
          .c_str(),
      stderr);
  is_up_ = true;
}

void ProgressBar::print_line(const std::string& line) {
  if (std::exchange(is_up_, false)) std::fputs("\n", stderr);
  if (!line.empty()) std::fputs((line + '\n').c_str(), stderr);
}

void ProgressBar::erase() {
  if (std::exchange(is_up_, false)) std::fputs("\r\x1b[K", stderr);
}

}  // namespace heddle::detail
