#include "cli/program_search.hpp"

#include <fmt/format.h>
#include <poll.h>

#include <algorithm>
#include <memory>
#include <thread>

#include "check/report_text.hpp"
#include "check/roll_call.hpp"
#include "cli/interruption.hpp"
#include "cli/results.hpp"
#include "exec/protocol.hpp"
#include "record/record.hpp"
#include "render/words.hpp"

namespace heddle::detail {
namespace {

using namespace std::chrono_literals;

/// Lets a script whose program has been searched go on to its end. Gives the reason why that
/// search was not enough, or "".
std::string follow_script(SupervisedProcess& script, const RollCall& roll,
                          std::chrono::nanoseconds patience) {
  // What it leaves in the background may be a program that is just starting, or a server.
  constexpr auto time_for_background = 1s;
  // Rounds are counted, since time in which this process is stopped says nothing of the script.
  for (std::chrono::nanoseconds waited{0}, since_end{0}; waited < patience;) {
    if (is_interrupted()) return "stopped before the script had ended";
    pollfd news{script.descriptor(), POLLIN, 0};
    poll(&news, 1, ProcessMonitor::interval.count());
    const bool all_have_left = (news.revents & POLLHUP) != 0;
    // A program that was built with release 0.1.0 signs no roll, but sends a report.
    if (const std::optional<std::string> line = script.receive())
      return second_program_reason(decode_report(*line).report.name);
    const bool is_over = script.is_over();
    if (const std::string second = roll.second_program(); !second.empty())
      return second_program_reason(second);
    if (is_over && (all_have_left || since_end >= time_for_background)) return "";
    // After a hang-up, `poll` no longer waits.
    if (all_have_left) std::this_thread::sleep_for(1ms);
    (is_over ? since_end : waited) += all_have_left ? 1ms : ProcessMonitor::interval;
  }
  return fmt::format(
      "the script was still running {} after its program had passed, so it may yet run another. "
      "Let it end, or give it longer with --hang-after.",
      duration_text(patience.count()));
}

}  // namespace

SupervisedWork search_of_program(const std::vector<std::string>& command, Variables variables,
                                 const ProcessLimits& limits) {
  const auto roll = std::make_shared<const RollCall>();
  variables[exec_variable] = command_from_anywhere();
  variables[command_folder_variable] = starting_folder();
  variables[roll_call_variable] = roll->path();
  const auto start = [roll, command, variables = std::move(variables)] {
    roll->clear();
    exec_program(command, variables);
  };
  const auto after_report = [roll, limits](SupervisedProcess& process, Investigation& found) {
    Report& report = found.report;
    if (!report.passed()) return;
    // Never less, or a loaded machine could cost a pass.
    const auto patience = std::max<std::chrono::nanoseconds>(limits.hang_after, 60s);
    std::string reason = follow_script(process, *roll, patience);
    if (!reason.empty()) report_no_verdict(report, printable(report.name), std::move(reason));
  };
  return {start, limits, command[0] + " started nothing that was built with heddle-cc",
          after_report};
}

}  // namespace heddle::detail
