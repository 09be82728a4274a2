#pragma once

#include <cstddef>
#include <deque>
#include <functional>
#include <heddle/condition_variable.hpp>
#include <heddle/task.hpp>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "workflow/event.hpp"
#include "workflow/graph.hpp"
#include "workflow/router.hpp"
#include "workflow/shared_state.hpp"

namespace heddle::model::workflow {

class Workflow;

/// One run of a workflow, which any task may call. A refused call throws `std::runtime_error`. The
/// virtual members are the parts that a defect replaces.
class Run {
 public:
  /// Stops the run's tasks before any destructor starts, since they call virtual members.
  struct Deleter {
    void operator()(Run* run) const;
  };

  Run(Workflow& workflow, std::size_t id);
  virtual ~Run() = default;

  /// Queues input for the next superstep that starts, without waiting for that.
  void send(Value input);
  /// Queues the answer to a request for the next superstep that starts, without waiting for that.
  void respond(const std::string& request, Value answer);

  /// Waits for an event; after a halt, that is until something resumes the run. Gives nothing once
  /// the run is over and drained. In lockstep, to cancel it during a superstep cancels the run.
  std::optional<RunEvent> next();
  /// Takes events up to the next halt, and shows each to `on_event` as it comes.
  Outcome collect(const std::function<void(const RunEvent&)>& on_event = {});

  /// Cancels the executors and waits for their cleanup. Safe to call twice, but not from an
  /// executor.
  void close();

  [[nodiscard]] std::size_t id() const { return id_; }

 protected:
  [[nodiscard]] virtual bool batches_events() const { return lockstep_; }
  [[nodiscard]] virtual bool consumer_caught_up() const { return channel_.empty(); }
  /// The status with which the run halts when no message is left.
  [[nodiscard]] virtual Status idle_status() const;
  virtual Handler& handler_of(std::size_t executor);
  virtual void post(std::size_t sender, const Value& value);
  /// Makes an event available to the consumer. The caller holds the lock.
  virtual void publish(RunEvent event);
  virtual void stop();

  /// During a superstep, only the executor's own task touches its state.
  struct ExecutorState {
    Handler own_handler{};
    std::size_t requests = 0;
    std::vector<RunEvent> batch{};
    std::optional<std::string> error{};
  };

  Graph& graph_;
  Inboxes inboxes_;
  std::deque<RunEvent> channel_;

 private:
  friend class Workflow;
  class ExecutorContext;
  using Lock = std::unique_lock<Mutex>;

  void launch();
  void accept(std::size_t executor, Message message);
  void throw_if_ended() const;
  [[nodiscard]] bool has_messages() const;
  [[nodiscard]] bool can_step() const;
  void superstep(Lock& lock);
  void work(std::size_t executor);
  void emit(std::size_t executor, RunEvent event);
  void barrier(bool interrupted);
  void halt(Status status);
  void release();

  Workflow& workflow_;
  std::size_t id_;
  bool lockstep_;
  std::unique_ptr<Router> router_;
  SharedState state_;
  std::vector<ExecutorState> executor_states_;

  Mutex mutex_{"of the run"};
  ConditionVariable changed_{"of the run"};
  std::vector<std::pair<std::size_t, Message>> from_outside_;
  std::map<std::string, std::size_t> open_requests_;  ///< From id to the executor that asked.
  std::set<std::string> answered_;
  TaskGroup* executors_ = nullptr;  ///< Set while a superstep is under way.
  std::size_t step_ = 0;
  std::size_t steps_since_input_ = 0;
  Status last_halt_ = Status::idle;
  bool stopping_ = false;
  bool ended_ = false;
  bool released_ = false;
  std::optional<Task> loop_;
};

/// Destroying it closes the run. It must not outlive its workflow.
using RunHandle = std::unique_ptr<Run, Run::Deleter>;

}  // namespace heddle::model::workflow
