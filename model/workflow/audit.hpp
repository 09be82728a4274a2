#pragma once

#include <cstddef>
#include <heddle/on_exit.hpp>
#include <heddle/require.hpp>
#include <string>

#include "workflow/step_checker.hpp"
#include "workflow/stream_checker.hpp"
#include "workflow/workflow.hpp"

namespace heddle::model::workflow {

/// Observes one run from both sides: its handlers and its consumer. It feeds `StepChecker` and
/// `StreamChecker`, and itself checks the properties that need both sides.
class Audit {
 public:
  Audit(const Graph& graph, const Config& config)
      : graph_(graph),
        lockstep_(config.mode == Mode::lockstep),
        steps_(graph, config.max_supersteps),
        stream_(graph, lockstep_) {}

  /// Calls `handler`, and records all that it does.
  void handle(std::size_t executor, const Handler& handler, const Message& message,
              Context& context) {
    const std::string& name = graph_.executors[executor].name;
    const std::size_t step = context.superstep();
    note("step {}: {} handles {}", step, name, message.value.text());
    require(!closed_, "cancellation_cleanup", "{} began after its run was closed", name);
    if (lockstep_) {
      require(consumers_ != 0, "lockstep_exclusive", "{} began while no consumer drove", name);
      require(stream_.steps_taken() + 1 == step, "lockstep_exclusive",
              "{} began step {} before all events of step {} were taken", name, step, step - 1);
    }
    steps_.began(step, name, message);
    Recorder recorder(*this, executor, context);
    try {
      handler(message, recorder);
    } catch (const std::exception&) {
      steps_.threw(name);
      throw;
    }
    recorder.expect_event(RunEvent::Kind::completed);
  }

  /// Calls `take`, in which the consumer asks for events.
  template <class Take>
  auto consume(Take take) {
    ++consumers_;
    const OnExit leave([this] { --consumers_; });
    try {
      return take();
    } catch (const Cancelled&) {
      may_be_cancelled_ = may_be_cancelled_ || lockstep_;
      throw;
    }
  }

  void took(const RunEvent& event) {
    note("event: {}", event.text());
    if (lockstep_ && !steps_.busy().empty()) {
      require(false, "lockstep_exclusive", "the consumer took \"{}\" while {} was at work",
              event.text(), *steps_.busy().begin());
    }
    stream_.took(event);
    if (event.kind != RunEvent::Kind::halted) return;
    if (event.status == Status::cancelled) {
      require(may_be_cancelled_, "halt_status", "the run is cancelled, but nobody asked for that");
      return;
    }
    const Status expected = steps_.status_after(event.step);
    require(event.status == expected, "halt_status", "the run halted as {} in step {}, but is {}",
            name_of(event.status), event.step, name_of(expected));
  }

  void accepted(const Message& message) { steps_.accepted(message); }
  void closing() { may_be_cancelled_ = true; }
  void closed() {
    closed_ = true;
    if (steps_.busy().empty()) return;
    require(false, "cancellation_cleanup", "the run is closed, but {} is still at work",
            *steps_.busy().begin());
  }

  /// Call this only when no task can run, since a consumer that is inside a call is then blocked.
  void check_waiting_consumer() const {
    if (consumers_ == 0) return;
    if (!lockstep_) stream_.check_nothing_withheld();
    require(!steps_.busy().empty() || (stream_.at_halt() && !steps_.has_unhandled_input()),
            "halt_status", "the consumer waits on a run that neither works nor halts");
  }

  [[nodiscard]] const std::set<std::string>& busy() const { return steps_.busy(); }

 private:
  /// Lives as long as one call of a handler. An event is recorded before it is passed on, since
  /// the consumer may take it before the engine returns.
  class Recorder final : public Context {
   public:
    Recorder(Audit& audit, std::size_t executor, Context& inner)
        : audit_(audit),
          executor_(executor),
          name_(audit.graph_.executors[executor].name),
          inner_(inner) {}
    ~Recorder() override { audit_.steps_.ended(name_); }

    void send(const Value& value) override {
      inner_.send(value);
      audit_.steps_.sent(name_, value);
    }
    void output(const Value& value) override {
      expect_event(RunEvent::Kind::output, value);
      inner_.output(value);
    }
    std::string request(const Value& question) override {
      expect_event(RunEvent::Kind::request, question);
      audit_.steps_.asked();
      return inner_.request(question);
    }
    Value read(const std::string& key) override {
      Value value = inner_.read(key);
      audit_.steps_.read(name_, key, value);
      return value;
    }
    void write(const std::string& key, const Value& value) override {
      inner_.write(key, value);
      audit_.steps_.wrote(name_, key, value);
    }
    [[nodiscard]] std::size_t run() const override { return inner_.run(); }
    [[nodiscard]] std::size_t superstep() const override { return inner_.superstep(); }

    void expect_event(RunEvent::Kind kind, const Value& value = {}) {
      audit_.stream_.expect(executor_, {kind, superstep(), name_, value, name_});
    }

   private:
    Audit& audit_;
    std::size_t executor_;
    const std::string& name_;
    Context& inner_;
  };

  const Graph& graph_;
  bool lockstep_;
  StepChecker steps_;
  StreamChecker stream_;
  std::size_t consumers_ = 0;
  bool may_be_cancelled_ = false;
  bool closed_ = false;
};

}  // namespace heddle::model::workflow
