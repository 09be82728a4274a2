// A small system, and ways to run scenarios on it, for the tests of the language.
#pragma once

#include <heddle/heddle.hpp>
#include <heddle/system.hpp>
#include <testing/catch.hpp>

#include "interpreter/run_scenario.hpp"
#include "language/scenario_file.hpp"

namespace heddle::detail {

struct Diary {
  void write(const Value& entry) {
    const std::lock_guard lock(mutex);
    entries.push_back(entry);
  }
  std::vector<Value> read() {
    const std::lock_guard lock(mutex);
    return entries;
  }
  Mutex mutex;
  std::vector<Value> entries;
  TaskGroup letters;
};

inline const auto diary =
    System<Diary>("diary", "Keeps what it is told.")
        .operation("write", "Adds an entry.", &Diary::write, {{"entry", "Anything."}})
        .operation("echo", "Gives it back.", [](Diary&, const Value& value) { return value; },
                   {{"value", "Anything."}})
        .operation("refuse", "Throws.",
                   [](Diary&, const std::string& why) { throw std::runtime_error(why); },
                   {{"why", "The text."}})
        .operation("post", "Adds an entry by post.",
                   [](Diary& it, const Value& entry) {
                     it.letters.spawn([&it, entry] {
                       sleep_for(fault_duration("late", std::chrono::seconds(1)));
                       it.write(entry);
                     });
                   },
                   {{"entry", "Anything."}})
        .fault("late", "The post is.")
        .observable("entries", "All of them.", &Diary::read)
        .property("short", "At most 20 entries.", When::every_step,
                  [](Diary& it) { return it.read().size() <= 20; });

/// `text` is all of a scenario but its system. It may include `other` as other.yaml.
inline Report report_of(const std::string& text, const std::string& system = "diary",
                        const std::string& other = "") {
  Diagnostics diagnostics;
  const auto scenario = compile_scenario({.kind = "scenario",
                                          .name = "",
                                          .file = "s.yaml",
                                          .text = "system: " + system + '\n' + text,
                                          .included = {{"other.yaml", other}}},
                                         diagnostics);
  if (scenario)
    return run_scenario(*scenario,
                        {.runs = scenario->runs.value_or(100),
                         .seed = 1,
                         .strategy = scenario->strategy.value_or("auto"),
                         .max_steps = 5000,
                         .out = ""},
                        "heddle")
        .report;
  Report refused;
  refused.text = diagnostics.render();
  return refused;
}

/// Runs a scenario, and gives "passed", its failure, or its diagnostics.
inline std::string run(const std::string& text, const std::string& system = "diary",
                       const std::string& other = "") {
  const Report report = report_of(text, system, other);
  if (report.text.starts_with("passed")) return "passed";
  return report.failure ? report.failure->property + ": " + report.failure->message : report.text;
}

inline std::string solo(const std::string& steps, const std::string& expect = "{}") {
  return run("actors:\n  a: [" + steps + "]\nexpect: " + expect);
}

}  // namespace heddle::detail
