#pragma once

#include <cstddef>
#include <deque>
#include <heddle/require.hpp>
#include <string>
#include <vector>

#include "workflow/event.hpp"
#include "workflow/graph.hpp"

namespace heddle::model::workflow {

/// Checks the events that the consumer of one run took against what its executors were seen to do.
class StreamChecker {
 public:
  StreamChecker(const Graph& graph, bool lockstep)
      : graph_(graph), lockstep_(lockstep), executors_(graph.executors.size()) {}

  /// Records an event of an executor, which the consumer must get later.
  void expect(std::size_t executor, RunEvent event) {
    executors_[executor].expected.push_back(std::move(event));
  }

  void took(const RunEvent& event) {
    switch (event.kind) {
      case RunEvent::Kind::step_started:
        require(started_ == completed_ && event.step == started_ + 1, "step_order",
                "step {} started, but the last to complete was {}", event.step, completed_);
        started_ = event.step;
        last_executor_ = 0;
        break;
      case RunEvent::Kind::step_completed:
        require_within_step(event);
        completed_ = event.step;
        break;
      case RunEvent::Kind::error:
        saw_error_ = true;
        break;
      case RunEvent::Kind::halted:
        check_drained(event);
        break;
      default:
        took_from_executor(event);
    }
    at_halt_ = event.kind == RunEvent::Kind::halted;
  }

  /// Call this only when the consumer waits and no task can run.
  void check_nothing_withheld() const {
    for (const ExecutorEvents& events : executors_) {
      if (events.expected.empty()) continue;
      require(false, "streams_at_once", "the consumer waits, and has not been given \"{}\"",
              events.expected.front().text());
    }
  }

  [[nodiscard]] std::size_t steps_taken() const { return completed_; }
  [[nodiscard]] bool at_halt() const { return at_halt_; }

 private:
  struct ExecutorEvents {
    std::deque<RunEvent> expected;
    bool invoked = false;
  };

  void require_within_step(const RunEvent& event) const {
    if (event.step == started_ && started_ != completed_) return;
    require(false, "step_order", "\"{}\" came outside step {}, to which it belongs", event.text(),
            event.step);
  }

  void took_from_executor(const RunEvent& event) {
    require_within_step(event);
    const std::size_t executor = graph_.index_of(event.executor);
    ExecutorEvents& events = executors_.at(executor);
    require(!lockstep_ || executor >= last_executor_, "lockstep_order",
            "in step {}, an event of {} came after one of {}, against the order of the graph",
            event.step, event.executor, graph_.executors[last_executor_].name);
    last_executor_ = executor;

    // `invoked` comes before the handler, where nothing is recorded yet, so it is only paired.
    require(events.invoked != (event.kind == RunEvent::Kind::invoked), "no_event_lost",
            "invoked and completed do not alternate for {}", event.executor);
    events.invoked = event.kind != RunEvent::Kind::completed;
    if (event.kind == RunEvent::Kind::invoked) return;
    if (events.expected.empty()) {
      require(false, "no_event_lost", "\"{}\" came, but did not happen", event.text());
      return;
    }
    const RunEvent& next = events.expected.front();
    if (next.kind != event.kind || next.value.text() != event.value.text()) {
      require(false, "no_event_lost", "\"{}\" came in place of \"{}\"", event.text(), next.text());
    }
    events.expected.pop_front();
  }

  void check_drained(const RunEvent& halt) const {
    for (const ExecutorEvents& events : executors_) {
      if (events.expected.empty() || events.expected.front().step > halt.step) continue;
      require(false, "no_event_lost", "the halt came before \"{}\"",
              events.expected.front().text());
    }
    require(completed_ == halt.step || halt.status == Status::cancelled, "no_event_lost",
            "the halt came before \"step {} completed\"", halt.step);
    require(saw_error_ || halt.status != Status::failed, "no_event_lost",
            "the run failed with no error event");
  }

  const Graph& graph_;
  bool lockstep_;
  std::vector<ExecutorEvents> executors_;
  std::size_t started_ = 0;
  std::size_t completed_ = 0;
  std::size_t last_executor_ = 0;
  bool at_halt_ = true;
  bool saw_error_ = false;
};

}  // namespace heddle::model::workflow
