#include "sweep/program_cases.hpp"

#include <fcntl.h>
#include <unistd.h>

#include "check/report_text.hpp"
#include "check/roll_call.hpp"
#include "cli/interruption.hpp"
#include "cli/program.hpp"
#include "exec/protocol.hpp"
#include "record/record.hpp"
#include "render/words.hpp"
#include "suite/suite_search.hpp"
#include "sweep/worker.hpp"

namespace heddle::detail {
namespace {

std::function<void(std::size_t)> work_in_program(const CommandLineWords& command,
                                                 Variables variables, const std::string& roll) {
  variables[command_folder_variable] = starting_folder();
  variables[roll_call_variable] = roll;
  return [command, variables](std::size_t /*index*/) {
    // A test runner's own report means nothing here, and a trace keeps a plain program's output.
    const int nowhere = open("/dev/null", O_WRONLY | O_CLOEXEC);
    dup2(nowhere, STDOUT_FILENO);
    dup2(nowhere, STDERR_FILENO);
    exec_program(command, variables);
  };
}

/// Makes a failure of a native run the case's only finding.
void settle_case(CaseState& case_state, const Report& report) {
  const Failure& failure = *report.failure;
  case_state.tally.runs = 1;
  case_state.tally.inconclusive = report.reason;
  case_state.tally.findings[failure.property] = {1,
                                                 {false, 0, 1},
                                                 failure.property,
                                                 failure.message,
                                                 report.text.substr(report.text.find('\n') + 1)};
}

}  // namespace

void add_program_cases(SweepState& state, const Arguments& arguments, WorkerOptions& workers,
                       Results& results) {
  const std::string& program = arguments.program[0];
  if (!could_hold(program, worker_variable)) {
    throw InputError(program +
                     " was neither built with heddle-cc or heddle-c++ nor has a check, so "
                     "heddle cannot control it");
  }
  Variables variables = variables_for_program(arguments);
  variables[framework_variable] = framework_names[static_cast<std::size_t>(framework_of(program))];
  // Only while its cases are listed does a script run to its end.
  const RollCall roll;
  workers.work = work_in_program(arguments.program, variables, roll.path());
  std::vector<CaseInfo> cases = list_cases(workers);
  workers.work = work_in_program(arguments.program, variables, "");
  if (cases.empty()) throw InputError("nothing to run: " + program + " ran no check");
  const std::string second = roll.second_program();
  if (second.empty()) {
    std::set<std::string> names;
    for (CaseInfo& info : cases) {
      names.insert(info.name);
      state.cases.push_back({std::move(info)});
    }
    results.add_warnings(unmatched_program_traces(arguments, names));
    return;
  }
  for (const CaseInfo& info : cases) {
    Result result;
    result.report.name = info.name;
    result.report.digest = digest_text(0);
    report_no_verdict(result.report, info.title, second_program_reason(second));
    results.add(std::move(result));
  }
}

void add_test_cases(SweepState& state, const Arguments& arguments, WorkerOptions& workers,
                    Results& results) {
  const Suite suite(arguments);
  results.add_warnings(suite.warnings());
  // One run of each tells which tests cannot be searched, or need not be. All shards must agree on
  // that, and it must leave no trace.
  Arguments for_trial = arguments;
  for_trial.search.seed = "0";
  for_trial.search.out = "";
  const Suite tried(for_trial);
  std::map<std::size_t, Report> settled;
  SuiteSearch(tried, for_trial, results, {}).try_all([&](std::size_t index, Result result) {
    settled[index] = std::move(result.report);
  });
  if (is_interrupted()) throw InputError("the sweep was stopped before it had begun");
  if (results.has_errors()) return;

  std::vector<std::function<void(std::size_t)>> works;
  for (std::size_t index = 0; index < suite.names().size(); ++index) {
    const std::string& name = suite.names()[index];
    const Report& trial = settled[index];
    const bool ran_checks = trial.passed() && !trial.note.empty() && trial.note != no_choice_note;
    if (trial.verdict == Verdict::skipped || ran_checks) {
      state.skipped.push_back({name, printable(name), ran_checks ? trial.note : trial.reason});
      continue;
    }
    workers.work =
        works.emplace_back(work_in_program(suite.command(index), suite.variables(index), ""));
    CaseState& case_state = state.cases.emplace_back(CaseState{list_cases(workers).at(0)});
    if (trial.note == no_choice_note) case_state.info.strategy = "exhaustive";
    if (trial.failure && !trial.reason.empty()) settle_case(case_state, trial);
  }
  workers.work = [works = std::move(works)](std::size_t index) { works[index](index); };
  workers.serves_one_case = true;
}

}  // namespace heddle::detail
