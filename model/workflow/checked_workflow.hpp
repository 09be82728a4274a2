#pragma once

#include <algorithm>
#include <cstddef>
#include <heddle/on_exit.hpp>
#include <heddle/require.hpp>
#include <list>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "workflow/audit.hpp"
#include "workflow/workflow.hpp"

namespace heddle::model::workflow {

/// A `Run` whose every call is recorded and checked.
class CheckedRun {
 public:
  CheckedRun(RunHandle run, Audit& audit, std::vector<RunEvent>& taken)
      : run_(std::move(run)), audit_(audit), taken_(taken) {}

  void send(const Value& input) {
    run_->send(input);
    audit_.accepted({Message::Kind::input, input});
  }

  void respond(const std::string& request, const Value& answer) {
    run_->respond(request, answer);
    audit_.accepted({Message::Kind::response, answer, request});
    std::erase(requests_, request);
  }

  std::optional<RunEvent> next() {
    std::optional<RunEvent> event = audit_.consume([&] { return run_->next(); });
    if (event) took(*event);
    return event;
  }

  Outcome collect() {
    return audit_.consume(
        [&] { return run_->collect([&](const RunEvent& event) { took(event); }); });
  }

  void close() {
    audit_.closing();
    run_->close();
    audit_.closed();
  }

  /// The ids of the requests that the consumer has taken, and nobody has answered since.
  [[nodiscard]] const std::vector<std::string>& requests() const { return requests_; }

 private:
  void took(const RunEvent& event) {
    audit_.took(event);
    taken_.push_back(event);
    if (event.kind == RunEvent::Kind::request) requests_.push_back(event.request);
  }

  RunHandle run_;
  Audit& audit_;
  std::vector<RunEvent>& taken_;
  std::vector<std::string> requests_;
};

/// A `Workflow` with all its properties checked. It owns its runs.
class CheckedWorkflow {
 public:
  explicit CheckedWorkflow(Graph graph, const Config& config = {})
      : graph_(std::move(graph)), config_(config), workflow_(audited_graph(), config) {}

  CheckedRun& start(const Value& input) {
    RunHandle handle = workflow_.open();
    Audit& audit = audits_.try_emplace(handle->id(), graph_, config_).first->second;
    CheckedRun& run = runs_.emplace_back(std::move(handle), audit, taken_);
    run.send(input);
    return run;
  }

  /// Runs to the first halt, and closes the run even if the caller is cancelled.
  Outcome run(const Value& input) {
    CheckedRun& started = start(input);
    const OnExit close([&] { started.close(); });
    return started.collect();
  }

  /// The events of all runs, in the order in which consumers took them.
  [[nodiscard]] const std::vector<RunEvent>& events() const { return taken_; }
  [[nodiscard]] const std::list<CheckedRun>& runs() const { return runs_; }
  [[nodiscard]] const std::map<std::string, std::size_t>& handled() const { return handled_; }
  [[nodiscard]] std::vector<std::string> busy() const {
    std::vector<std::string> names;
    for (const auto& [id, audit] : audits_) {
      names.insert(names.end(), audit.busy().begin(), audit.busy().end());
    }
    std::ranges::sort(names);
    return names;
  }

 private:
  Graph audited_graph() {
    Graph audited = graph_;
    for (std::size_t index = 0; index < audited.executors.size(); ++index) {
      Executor& executor = audited.executors[index];
      handled_[executor.name] = 0;
      if (!executor.handler) continue;
      // `owner` is copied with the handler, so it tells which runs one copy has served.
      executor.handler = [this, index, inner = executor.handler, owner = std::size_t{0}](
                             const Message& message, Context& context) mutable {
        const Executor& original = graph_.executors[index];
        if (owner == 0) owner = context.run();
        require(original.sharing != Sharing::per_run || owner == context.run(), "runs_isolated",
                "run {} uses the {} of run {}", context.run(), original.name, owner);
        ++handled_[original.name];
        audits_.at(context.run()).handle(index, inner, message, context);
      };
    }
    return audited;
  }

  Graph graph_;
  Config config_;
  std::map<std::string, std::size_t> handled_;
  std::map<std::size_t, Audit> audits_;
  std::vector<RunEvent> taken_;
  Workflow workflow_;
  std::list<CheckedRun> runs_;
  Watch watch_{When::idle, [this] {
                 for (const auto& [id, audit] : audits_) audit.check_waiting_consumer();
               }};
};

}  // namespace heddle::model::workflow
