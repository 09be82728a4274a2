#include "sweep/progress.hpp"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>

#include "check/settings.hpp"
#include "render/words.hpp"

namespace heddle::detail {
namespace {

double share_done(const SweepState& state) {
  double done = 0;
  double all = 0;
  for (std::size_t index = 0; index < state.cases.size(); ++index) {
    const auto batches = static_cast<double>(state.own_batches(index));
    all += batches;
    done += state.is_finished(index) ? batches : static_cast<double>(state.cases[index].next);
    for (const auto& [first, length] : state.cases[index].open) done -= static_cast<double>(length);
  }
  return std::clamp(
      std::max(done / std::max(all, 1.0), state.duration != 0 ? state.elapsed / state.duration : 0),
      0.0, 1.0);
}

}  // namespace

Progress::Progress(const SweepState& state)
    : sweep_(state),
      on_terminal_(isatty(STDERR_FILENO) != 0 && environment("TERM") != "dumb"),
      shown_at_(state.elapsed) {}

void Progress::update() {
  if (sweep_.elapsed - shown_at_ < (on_terminal_ ? 0.1 : 10)) return;
  shown_at_ = sweep_.elapsed;
  std::uint64_t runs = 0;
  std::uint64_t findings = 0;
  for (const CaseState& case_state : sweep_.cases) {
    runs += case_state.tally.runs;
    findings += case_state.tally.findings.size();
  }
  const double share = share_done(sweep_);
  const std::string figures =
      fmt::format("{:3.0f}%  {}  {}, {}", 100 * share,
                  duration_text(static_cast<Nanos>(sweep_.elapsed) * 1'000'000'000),
                  counted(runs, "run"), counted(findings, "finding"));
  if (!on_terminal_) return print_line(figures);

  winsize window{};
  ioctl(STDERR_FILENO, TIOCGWINSZ, &window);
  const std::size_t columns = window.ws_col != 0 ? window.ws_col : 80;
  const std::size_t width = std::min<std::size_t>(30, columns / 4);
  const auto filled = static_cast<std::size_t>(share * static_cast<double>(width));
  std::string bar(filled, '#');
  if (environment("NO_COLOR").empty())
    bar = (findings != 0 ? "\x1b[31m" : "\x1b[32m") + bar + "\x1b[0m";
  const std::size_t room = columns - std::min(columns, width + 4);
  std::fputs(
      fmt::format("\r[{}{}] {:{}.{}}", bar, std::string(width - filled, '.'), figures, room, room)
          .c_str(),
      stderr);
  bar_is_up_ = true;
}

void Progress::print_line(const std::string& line) {
  if (std::exchange(bar_is_up_, false)) std::fputs("\n", stderr);
  if (!line.empty()) std::fputs((line + '\n').c_str(), stderr);
}

}  // namespace heddle::detail
