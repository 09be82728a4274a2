#include <CLI/CLI.hpp>
#include <exception>

#include "check/settings.hpp"
#include "cli/commands.hpp"
#include "cli/completion.hpp"
#include "cli/results.hpp"
#include "format/input_error.hpp"
#include "language/registry.hpp"
#include "render/words.hpp"
#include "values/suggest.hpp"

namespace heddle::detail {
namespace {

const std::vector<std::string> shells{"bash", "zsh", "fish"};

constexpr auto examples = std::to_array<std::string_view>({
    "run scenarios",
    "run scenarios/queue --tag smoke --runs 10000 --seed 7",
    "run order.yaml --with capacity=1 --with defect=lifo",
    "run scenarios --strict --coverage coverage.html",
    "exec -- ./app --its-flag",
    "exec --no-races --max-stall 0 -- ./app",
    "exec --faults reset,refuse -- ./server-test",
    "exec --private-files -- ./store-test",
    "exec --recover check --disk ext4 -- ./store write",
    "test -- ./unit_tests",
    "test --filter 'Queue.*' --for 5m --junit results.xml -- ./unit_tests",
    "sweep scenarios --for 1h --junit results.xml",
    "sweep --runs 100000 --shard 2/8 --seed 7 -- ./unit_tests",
    "sweep --tests --for 8h -- ./unit_tests",
    "merge shard-1 shard-2 --summary summary.md",
    "replay heddle-out/FILE.trace",
    "replay heddle-out",
    "replay FILE.trace --break-at 12",
    "replay FILE.trace --near -- ./app-that-has-moved",
    "show FILE.trace --format html -o trace.html",
    "list queue",
    "lint scenarios",
    "new queue -o first.yaml",
    "new queue --explore -o explore.yaml",
    "schema -o heddle.schema.json",
    "completion bash",
});

class CommandLine {
 public:
  explicit CommandLine(const char* program) : name_(std::filesystem::path(program).filename()) {
    arguments_.command = shell_word(program);
    app_.set_version_flag("--version", "heddle " + std::string(release));
    app_.footer(
        examples_of("") +
        "\nExit codes: 0 everything held, 1 a failure, 2 bad usage or input, 3 no verdict.");
    app_.require_subcommand(0, 1);

    CLI::App& run =
        add("run", "Explore scenario files, and save each one's first failure", run_command);
    add_selection(run);
    add_search_flags(run);
    add_time_budget(run);
    add_with(run);
    add_reports(run);
    add_coverage(run);

    CLI::App& exec =
        add("exec", "Explore a program built with heddle-cc: heddle exec -- PROGRAM [ARGS]",
            exec_command);
    add_search_flags(exec);
    add_time_budget(exec);
    add_faults(exec);
    add_program_flags(exec);
    add_with(exec);
    add_reports(exec);

    CLI::App& test =
        add("test", "Explore each test of a suite by itself: heddle test -- PROGRAM [ARGS]",
            test_command);
    add_suite_flags(test);
    test.add_flag("--list", arguments_.suite.list, "Only print the names of the tests");
    add_jobs(test);
    add_search_flags(test);
    add_time_budget(test);
    add_faults(test);
    add_program_flags(test);
    add_with(test);
    add_reports(test, {"text", "json", "ctest"});

    CLI::App& sweep =
        add("sweep", "Search at length, in parallel, and go on after a failure", sweep_command);
    add_selection(sweep).required(false);
    SweepFlags& flags = arguments_.sweep;
    add_value(sweep, "--for", "DURATION", flags.duration, "Search for this long");
    add_jobs(sweep);
    sweep.add_flag("--tests", flags.tests, "Search each test of the program by itself");
    add_suite_flags(sweep);
    add_value(sweep, "--shard", "I/N|auto", flags.shard, "Do only this part, from 1, of N");
    sweep.add_flag("--resume", flags.resume,
                   "Go on with the sweep that is saved in the output folder");
    add_search_flags(sweep);
    add_faults(sweep);
    add_program_flags(sweep);
    add_with(sweep);
    add_reports(sweep);
    add_coverage(sweep);

    CLI::App& merge = add("merge", "Join the results of a sweep's shards", merge_command);
    merge.add_option("DIR", arguments_.paths, "The shards' output folders")->required();
    add_value(merge, "--out", "DIR", arguments_.search.out,
              "Where the best traces go (default: heddle-out)");
    add_reports(merge);
    add_coverage(merge);

    CLI::App& replay = add("replay", "Run a trace again", replay_command);
    replay.add_option("TRACE", arguments_.paths, "Trace files, or folders of them")->required();
    replay.add_flag("--near", arguments_.near,
                    "Take the trace as a hint, for code that has changed");
    add_with(replay);
    add_value(replay, "--break-at", "STEP", arguments_.break_at, "Stop at this step, in gdb");
    add_value(replay, "--files", "DIR", arguments_.files,
              "Write the files into this new folder, as recovery found them");
    add_patience(replay);
    add_reports(replay);

    CLI::App& show = add("show", "Print the story of a trace, without running it", show_command);
    show.add_option("TRACE", arguments_.paths, "A trace file")->required()->expected(1);
    show.add_option("--task", arguments_.show.tasks,
                    "Only this task's events; * stands for any text")
        ->type_name("NAME")
        ->allow_extra_args(false);
    show.add_flag("--all", arguments_.show.all, "Also the reads of the clock, and inner locks");
    add_output(show);
    add_format(show, {"text", "html", "perfetto", "scenario"});

    CLI::App& list = add("list", "Describe the systems that scenarios can use", list_command);
    list.add_option("SYSTEM", arguments_.paths, "Only these systems");
    add_format(list, {"text", "json"});

    CLI::App& lint = add("lint", "Check scenario files without running them", lint_command);
    add_selection(lint);
    add_with(lint);

    CLI::App& starter = add("new", "Print a first scenario for a system", new_command);
    starter.add_option("SYSTEM", arguments_.paths, "As list shows it")->required()->expected(1);
    starter.add_flag("--explore", arguments_.explore, "One in which heddle picks the calls");
    add_output(starter);

    add_output(add("schema", "Print the JSON Schema of scenarios, for editors", schema_command));

    add("completion", "Print a script that completes commands in a shell", nullptr)
        .add_option("SHELL", shell_, "bash, zsh or fish")
        ->required()
        ->check(CLI::IsMember(shells));

    for (CLI::App* command : app_.get_subcommands({}))
      command->footer(examples_of(command->get_name()));
  }

  int execute(int argc, char** argv) {
    char** const dashes = std::find(argv, argv + argc, std::string_view("--"));
    if (dashes != argv + argc) arguments_.program.assign(dashes + 1, argv + argc);
    try {
      app_.parse(static_cast<int>(dashes - argv), argv);
    } catch (const CLI::ParseError& error) {
      return app_.exit(error) == 0 ? all_held : bad_input;
    }
    if (!arguments_.program.empty() && chosen_ != replay_command && chosen_ != exec_command &&
        chosen_ != test_command && chosen_ != sweep_command)
      throw InputError("this command takes no program after --");
    if (chosen_ != nullptr) return chosen_(arguments_);
    if (!shell_.empty()) {
      print(completion_script(shell_, name_, command_words()));
      return all_held;
    }
    std::fputs(app_.help().c_str(), stderr);
    return bad_input;
  }

 private:
  using Command = int (*)(const Arguments&);

  /// For the program as a whole, the first of each command.
  [[nodiscard]] std::string examples_of(const std::string& command) const {
    std::string text = "Examples:\n";
    std::string_view last;
    for (const std::string_view example : examples) {
      const std::string_view word = example.substr(0, example.find(' '));
      if (command.empty() ? std::exchange(last, word) != word : word == command)
        ((text += "  " + name_ + ' ') += example) += '\n';
    }
    return text;
  }

  std::vector<CommandWords> command_words() {
    std::vector<CommandWords> commands;
    for (CLI::App* app : app_.get_subcommands({})) {
      CommandWords& command = commands.emplace_back(CommandWords{app->get_name()});
      for (const CLI::Option* option : app->get_options()) {
        const std::string name = option->get_name();
        if (name == "SYSTEM") command.arguments = names_of(systems());
        if (name == "SHELL") command.arguments = shells;
        if (!name.starts_with("--")) continue;
        command.flags.push_back({name});
        if (name == "--format") command.flags.back().values = formats_[app];
        if (name == "--disk")
          command.flags.back().values = {disk_model_names.begin(), disk_model_names.end()};
        if (name == "--memory")
          command.flags.back().values = {memory_models.begin(), memory_models.end()};
        if (name == "--strategy")
          command.flags.back().values = find_named(top_level_keys(), "strategy")->type.choices;
      }
    }
    return commands;
  }

  CLI::App& add(const char* name, const char* help, Command command) {
    return *app_.add_subcommand(name, help)->callback([this, command] { chosen_ = command; });
  }

  template <class Text>
  static void add_value(CLI::App& command, const char* name, const char* value, Text& target,
                        const char* help) {
    command
        .add_option_function<std::string>(
            name, [&target](const std::string& text) { target = text; }, help)
        ->type_name(value)
        ->multi_option_policy(CLI::MultiOptionPolicy::TakeLast);
  }

  void add_patience(CLI::App& command) {
    add_value(command, "--hang-after", "DURATION", arguments_.hang_after,
              "Time without a step after which a run has hung (default: 5s; plain threads get 1m, "
              "and then no verdict)");
    add_value(command, "--max-memory", "MIB", arguments_.max_memory,
              "Memory at which a run fails (default: no verdict at 2048)");
  }

  void add_time_budget(CLI::App& command) {
    add_value(command, "--for", "DURATION", arguments_.search.duration,
              "Search for this long in all, or with --runs until either is used up");
  }

  void add_jobs(CLI::App& command) {
    add_value(command, "--jobs", "N", arguments_.jobs,
              "Worker processes (default: one for each processor)");
  }

  void add_suite_flags(CLI::App& command) {
    add_repeatable(command, "--filter", "PATTERN", arguments_.suite.filters,
                   "Only the test of this name, or those that match it with * and ?");
    command.add_flag("--real-files", arguments_.suite.real_files,
                     "Let the tests change the real files");
  }

  void add_reports(CLI::App& command, const std::vector<std::string>& formats = {"text", "json"}) {
    add_format(command, formats);
    add_value(command, "--junit", "FILE", arguments_.junit, "Also write JUnit XML");
    add_value(command, "--summary", "FILE", arguments_.summary, "Also write a summary in Markdown");
    command.add_flag("--strict", arguments_.strict,
                     "Exit with 3 if all passed, but with a warning");
  }

  void add_coverage(CLI::App& command) {
    add_value(command, "--coverage", "FILE", arguments_.coverage,
              "Also write what the scenarios reached, as .html or .json");
  }

  void add_search_flags(CLI::App& command) {
    const auto flag = [&](const char* name, const char* value, std::optional<std::string>& target,
                          const char* help) { add_value(command, name, value, target, help); };
    SearchFlags& flags = arguments_.search;
    flag("--seed", "N", flags.seed, "Repeat a search (default: random, and printed)");
    flag("--runs", "N", flags.runs, "Runs to try (default: 1000)");
    flag("--strategy", "NAME", flags.strategy,
         "auto (the default), random, pct, pos, surw, hold_back, feedback or exhaustive");
    flag("--memory", "MODEL", flags.memory,
         "weak or sc (default: weak for instrumented atomics, and sc for heddle::Atomic)");
    flag("--max-steps", "N", flags.max_steps,
         "Steps allowed in one run (default: 1000000; a plain program gets 100000000, and then no "
         "verdict)");
    flag("--max-stall", "DURATION", flags.max_stall,
         "How long a task may be held up (default: 100ms for a plain program, else 0)");
    flag("--cpus", "N", flags.cpus, "Processors that a plain program is told of (default: 4)");
    flag("--out", "DIR", flags.out, "Where traces go (default: heddle-out)");
    flag("--suppressions", "FILE", flags.suppressions, "Data races to leave unreported");
    command.add_flag("--no-races", flags.no_races,
                     "Report no data races, but still interleave them");
    flag("--regressions", "DIR", flags.regressions,
         "A folder of kept traces, which are tried first");
    flag("--shrink-runs", "N", flags.shrink_runs,
         "The budget for shrinking a failure; 0 turns that off");
    flag("--preemption-bound", "N", flags.preemption_bound,
         "For exhaustive: at most so many preemptions in a run");
    add_patience(command);
  }

  /// Values are taken one by one, since CLI11 would split one such as [a, b] into a list.
  static void add_repeatable(CLI::App& command, const char* name, const char* value,
                             std::vector<std::string>& target, const std::string& help) {
    command
        .add_option_function<std::string>(
            name, [&target](const std::string& text) { target.push_back(text); },
            help + "; may be repeated")
        ->type_name(value)
        ->trigger_on_parse();
  }

  void add_faults(CLI::App& command) {
    add_repeatable(command, "--faults", "NAME,...", arguments_.search.faults,
                   "Faults of a program to turn on as well: reset, refuse, partition, eintr, "
                   "disk_full, io_error, clock_jump, clock_drift. none "
                   "turns off stall, net_delay, short_io and small_buffer");
  }

  void add_program_flags(CLI::App& command) {
    SearchFlags& flags = arguments_.search;
    command.add_flag("--private-files", flags.private_files,
                     "Each run sees the real files, and changes only its own copy");
    add_value(command, "--recover", "ARGS", flags.recover,
              "Let the power fail, and then start the program with these arguments");
    add_value(command, "--disk", "posix|ext4", flags.disk,
              "What a power loss may lose (default: posix)");
    add_value(command, "--max-disk", "MIB", flags.max_disk,
              "Size of a run's own files at which it has no verdict (default: 512)");
    command.add_flag("--no-restore", flags.no_restore,
                     "Fork each run of a program, instead of restoring its memory");
  }

  void add_with(CLI::App& command) {
    add_repeatable(command, "--with", "KEY=VALUE", arguments_.with,
                   "Override a setting, or pick a defect with defect=NAME");
  }

  CLI::Option& add_selection(CLI::App& command) {
    Filters& filters = arguments_.filters;
    add_repeatable(command, "--tag", "TAG", filters.tags, "Only scenarios with this tag");
    add_repeatable(command, "--skip-tag", "TAG", filters.skipped_tags, "None with this tag");
    add_repeatable(command, "--name", "TEXT", filters.names,
                   "Only scenarios and cases whose name holds this");
    return *command.add_option("PATH", arguments_.paths, "Scenario files, or folders of them")
                ->required();
  }

  void add_output(CLI::App& command) {
    command.add_option("-o,--output", arguments_.output, "Write to this file")->type_name("FILE");
  }

  void add_format(CLI::App& command, const std::vector<std::string>& formats) {
    formats_[&command] = formats;
    command.add_option("--format", arguments_.format, "Output format (default: text)")
        ->check(CLI::IsMember(formats))
        ->multi_option_policy(CLI::MultiOptionPolicy::TakeLast);
  }

  CLI::App app_{"Deterministic simulation and property-based testing for C++"};
  std::string name_;
  std::string shell_;
  std::map<const CLI::App*, std::vector<std::string>> formats_;
  Arguments arguments_;
  Command chosen_ = nullptr;
};

}  // namespace
}  // namespace heddle::detail

int main(int argc, char** argv) {
  try {
    return heddle::detail::CommandLine(argv[0]).execute(argc, argv);
  } catch (const std::exception& error) {
    heddle::detail::print_error(error.what());
    return heddle::detail::bad_input;
  }
}
