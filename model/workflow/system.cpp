#include <heddle/system.hpp>
#include <map>
#include <optional>
#include <stdexcept>

#include "workflow/checked_workflow.hpp"
#include "workflow/compare_modes.hpp"
#include "workflow/defects/batched_off_thread.hpp"
#include "workflow/defects/events_cross_steps.hpp"
#include "workflow/defects/events_in_finish_order.hpp"
#include "workflow/defects/fan_in_fires_early.hpp"
#include "workflow/defects/halts_before_drained.hpp"
#include "workflow/defects/idle_with_pending_request.hpp"
#include "workflow/defects/loop_outlives_run.hpp"
#include "workflow/defects/runs_ahead_of_consumer.hpp"
#include "workflow/defects/same_step_delivery.hpp"
#include "workflow/defects/shared_executor_state.hpp"
#include "workflow/script.hpp"

namespace heddle::model::workflow {
namespace {

using Kind = RunEvent::Kind;
using Map = Value::Map;
using List = Value::List;

Value default_graph() {
  return Map{
      {"executors", Map{{"shout", List{Map{{"append", "!"}}, "send"}}, {"report", List{"output"}}}},
      {"edges", List{Map{{"from", "shout"}, {"to", "report"}}}}};
}

struct Settings {
  Value graph = default_graph();
  std::string mode = name_of(Config().mode);
  std::size_t max_supersteps = Config().max_supersteps;
  Parts parts{};

  [[nodiscard]] Config config() const {
    const auto named = [&](Mode each) { return mode == name_of(each); };
    return {*std::ranges::find_if(modes, named), max_supersteps, parts};
  }
};

std::string validation_error(const Settings& settings) {
  try {
    validate(read_graph(settings.graph), settings.config().mode);
    return "";
  } catch (const std::invalid_argument& error) {
    return error.what();
  }
}

/// A checked workflow in a scenario's terms: runs have names, and results are values.
class Model {
 public:
  using Name = std::optional<std::string>;

  explicit Model(const Settings& settings)
      : graph_(read_graph(settings.graph)),
        config_(settings.config()),
        workflow_(graph_, config_) {}

  Value run(const Value& input) { return describe(workflow_.run(input)); }
  void start(const Value& input, const Name& name) {
    CheckedRun& started = workflow_.start(input);
    named_[name.value_or(default_name)] = &started;
  }
  std::string next(const Name& name) {
    const std::optional<RunEvent> event = find(name).next();
    if (!event) throw std::runtime_error("no more events");
    return event->text();
  }
  Value collect(const Name& name) { return describe(find(name).collect()); }
  void send(const Value& input, const Name& name) { find(name).send(input); }
  void respond(const std::string& request, const Value& answer, const Name& name) {
    find(name).respond(request, answer);
  }
  void close(const Name& name) { find(name).close(); }
  Value compare(const Value& input) { return describe(compare_modes(graph_, config_, input)); }

  [[nodiscard]] const CheckedWorkflow& workflow() const { return workflow_; }

  [[nodiscard]] List values_of(Kind kind) const {
    List values;
    for (const RunEvent& event : workflow_.events()) {
      if (event.kind == kind) values.push_back(event.value);
    }
    return values;
  }
  [[nodiscard]] std::vector<std::string> events() const {
    std::vector<std::string> texts;
    for (const RunEvent& event : workflow_.events()) texts.push_back(event.text());
    return texts;
  }
  [[nodiscard]] std::string status() const {
    return workflow_.events().empty() ? "none" : name_of(workflow_.events().back().status);
  }
  [[nodiscard]] std::vector<std::string> requests() const {
    std::vector<std::string> ids;
    for (const CheckedRun& each : workflow_.runs()) {
      ids.insert(ids.end(), each.requests().begin(), each.requests().end());
    }
    return ids;
  }

 private:
  static constexpr const char* default_name = "main";

  static Value describe(const Outcome& outcome) {
    return Map{{"status", name_of(outcome.status)}, {"outputs", outcome.outputs()}};
  }

  CheckedRun& find(const Name& name) {
    const std::string key = name.value_or(default_name);
    const auto found = named_.find(key);
    if (found == named_.end()) throw std::runtime_error("no run named " + key + " was started");
    return *found->second;
  }

  Graph graph_;
  Config config_;
  CheckedWorkflow workflow_;
  std::map<std::string, CheckedRun*> named_;
};

template <class Variant>
void use(Settings& settings) {
  settings.parts.run = make_run<Variant>;
}

const Argument input{"input", "The message for the first executor."};
const Argument run_name{"run", "The name of the run; \"main\" if left out."};

const auto registration =
    System<Model, Settings>("workflow", "A graph of executors that runs in supersteps.")
        .setting("graph", "Its executors and edges, and which executors are made per_run.",
                 &Settings::graph)
        .setting("mode", "Who runs the supersteps, and whether runs may overlap.", &Settings::mode,
                 {.one_of = {"off_thread", "lockstep", "concurrent"}})
        .setting("max_supersteps", "A run fails if it needs more after its last input or response.",
                 &Settings::max_supersteps, {.at_least = 1})
        .validate(validation_error)

        .operation("run",
                   "Runs to the first halt and closes the run. Returns its status and outputs.",
                   &Model::run, {input})
        .operation("start", "Opens a run and gives it input, without waiting.", &Model::start,
                   {input, run_name})
        .operation("next", "Waits for an event. Throws \"no more events\" once the run is over.",
                   &Model::next, {run_name})
        .operation("collect",
                   "Takes events up to the next halt. Returns its status and their outputs.",
                   &Model::collect, {run_name})
        .operation("send", "Gives an open run new input.", &Model::send, {input, run_name})
        .operation(
            "respond", "Answers a request, or throws \"unknown request\" or \"already answered\".",
            &Model::respond,
            {{"request", "Its id, such as review-1."}, {"answer", "The response."}, run_name})
        .operation("close", "Cancels what is at work in a run, and waits for that.", &Model::close,
                   {run_name})
        .operation(
            "compare_modes",
            "Does what run does on copies of the graph, in every mode, streaming and collected.",
            &Model::compare, {input})

        .observable("events", "The events of all runs, in the order taken.", &Model::events)
        .observable("outputs", "The outputs among them.",
                    [](const Model& it) { return it.values_of(Kind::output); })
        .observable("errors", "The errors among them.",
                    [](const Model& it) { return it.values_of(Kind::error); })
        .observable("status",
                    "As of the last event taken: none, running, idle, pending_requests, failed or "
                    "cancelled.",
                    &Model::status)
        .observable("requests", "The ids of requests that were taken and not answered since.",
                    &Model::requests)
        .observable("handled", "How many messages each executor has begun to handle.",
                    [](const Model& it) { return it.workflow().handled(); })
        .observable("busy", "The executors that are handling a message, sorted.",
                    [](const Model& it) { return it.workflow().busy(); })

        .property(
            "superstep_barrier",
            "Messages and writes reach others in the next superstep, and supersteps never overlap.")
        .property("step_order", "An event comes between the start and the end of its superstep.")
        .property(
            "lockstep_exclusive",
            "In lockstep, executors work only while a consumer that has taken every event waits.")
        .property("lockstep_order", "In lockstep, a batch has its executors in the graph's order.")
        .property("streams_at_once",
                  "Outside lockstep, no event is kept from a consumer that waits.")
        .property("no_event_lost", "Each event is taken once, and before the halt that follows it.")
        .property("halt_status", "A run halts just when it must, and with the right status.")
        .property("modes_agree",
                  "Fan-ins gather the same, and runs output the same, in every mode.")
        .property("runs_isolated", "No two runs use one per_run executor.")
        .property("cancellation_cleanup", "No executor is at work once its run is closed.")

        .defect("same_step_delivery", "A message goes straight to a target that is at work.",
                "superstep_barrier", use<SameStepDelivery>)
        .defect("events_cross_steps",
                "A superstep is reported complete when its first executor is.", "step_order",
                use<EventsCrossSteps>)
        .defect("runs_ahead_of_consumer", "Lockstep goes on with one event still to take.",
                "lockstep_exclusive", use<RunsAheadOfConsumer>)
        .defect("events_in_finish_order", "A lockstep batch has its events as they happened.",
                "lockstep_order", use<EventsInFinishOrder>)
        .defect("batched_off_thread", "Every mode holds events back until the barrier.",
                "streams_at_once", use<BatchedOffThread>)
        .defect("halts_before_drained",
                "The halt of a failed run overtakes events that wait in the channel.",
                "no_event_lost", use<HaltsBeforeDrained>)
        .defect("idle_with_pending_request", "A run that awaits a response halts as idle.",
                "halt_status", use<IdleWithPendingRequest>)
        .defect("fan_in_fires_early",
                "A fan-in fires at the send that fills it, not at the barrier.", "modes_agree",
                [](Settings& settings) { settings.parts.router = make_router<FanInFiresEarly>; })
        .defect("shared_executor_state", "All runs use one copy of a per_run executor.",
                "runs_isolated", use<SharedExecutorState>)
        .defect("loop_outlives_run", "close leaves the supersteps running.", "cancellation_cleanup",
                use<LoopOutlivesRun>);

}  // namespace
}  // namespace heddle::model::workflow
