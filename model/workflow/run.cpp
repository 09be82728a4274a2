#include "workflow/run.hpp"

#include <algorithm>
#include <heddle/on_exit.hpp>
#include <stdexcept>

#include "workflow/workflow.hpp"

namespace heddle::model::workflow {
namespace {

using Kind = RunEvent::Kind;

bool any_waiting(const Inboxes& inboxes) {
  return std::ranges::any_of(inboxes, [](const auto& inbox) { return !inbox.empty(); });
}

}  // namespace

/// What one executor sees of the run during one superstep.
class Run::ExecutorContext final : public Context {
 public:
  ExecutorContext(Run& run, std::size_t executor)
      : run_(run), executor_(executor), name_(run.graph_.executors[executor].name) {}

  void send(const Value& value) override { run_.post(executor_, value); }
  void output(const Value& value) override { emit(Kind::output, value); }

  std::string request(const Value& question) override {
    // Numbered for each executor, so that an id is the same under every schedule.
    std::string id = fmt::format("{}-{}", name_, ++run_.executor_states_[executor_].requests);
    {
      const Lock lock(run_.mutex_);
      run_.open_requests_.emplace(id, executor_);
    }
    emit(Kind::request, question, id);
    return id;
  }

  Value read(const std::string& key) override { return run_.state_.read(executor_, key); }
  void write(const std::string& key, const Value& value) override {
    run_.state_.write(executor_, key, value);
  }

  [[nodiscard]] std::size_t run() const override { return run_.id_; }
  [[nodiscard]] std::size_t superstep() const override { return run_.step_; }

  void emit(Kind kind, const Value& value = {}, const std::string& id = {}) {
    run_.emit(executor_, {kind, run_.step_, name_, value, id});
  }

 private:
  Run& run_;
  std::size_t executor_;
  const std::string& name_;
};

void Run::Deleter::operator()(Run* run) const {
  if (!run->stopping_) run->Run::stop();
  run->release();
  delete run;
}

Run::Run(Workflow& workflow, std::size_t id)
    : graph_(workflow.graph_),
      inboxes_(graph_.executors.size()),
      workflow_(workflow),
      id_(id),
      lockstep_(workflow.config_.mode == Mode::lockstep),
      router_(workflow.config_.parts.router(graph_)),
      state_(graph_) {
  for (const Executor& executor : graph_.executors) {
    executor_states_.push_back(
        {executor.sharing == Sharing::per_run ? executor.handler : Handler()});
  }
}

void Run::launch() {
  if (lockstep_) return;
  loop_ = spawn(fmt::format("run {}", id_), [this] {
    Lock lock(mutex_);
    while (true) {
      changed_.wait(lock, [&] { return stopping_ || ended_ || can_step(); });
      if (!can_step()) return;
      superstep(lock);
    }
  });
}

void Run::send(Value input) {
  const Lock lock(mutex_);
  throw_if_ended();
  accept(0, {Message::Kind::input, std::move(input)});
}

void Run::respond(const std::string& request, Value answer) {
  const Lock lock(mutex_);
  throw_if_ended();
  if (answered_.contains(request)) throw std::runtime_error(request + " is already answered");
  const auto open = open_requests_.extract(request);
  if (open.empty()) throw std::runtime_error("unknown request " + request);
  answered_.insert(request);
  accept(open.mapped(), {Message::Kind::response, std::move(answer), request});
}

void Run::throw_if_ended() const {
  if (stopping_) throw std::runtime_error("the run is closed");
  if (ended_) throw std::runtime_error(fmt::format("the run ended as {}", name_of(last_halt_)));
}

void Run::accept(std::size_t executor, Message message) {
  from_outside_.emplace_back(executor, std::move(message));
  changed_.notify_all();
}

std::optional<RunEvent> Run::next() {
  Lock lock(mutex_);
  cancellation_point();
  while (true) {
    // Another consumer may be driving a superstep, whose batch is not yet whole.
    const bool held_back = lockstep_ && executors_ != nullptr;
    if (lockstep_ && can_step() && consumer_caught_up()) {
      superstep(lock);
    } else if (!channel_.empty() && !held_back) {
      RunEvent event = std::move(channel_.front());
      channel_.pop_front();
      return event;
    } else if (ended_) {
      return std::nullopt;
    } else {
      changed_.wait(lock);
    }
  }
}

Outcome Run::collect(const std::function<void(const RunEvent&)>& on_event) {
  Outcome outcome;
  while (outcome.status == Status::running) {
    std::optional<RunEvent> event = next();
    if (!event) {
      outcome.status = last_halt_;
      break;
    }
    if (on_event) on_event(*event);
    outcome.status = event->status;
    outcome.events.push_back(std::move(*event));
  }
  return outcome;
}

void Run::close() {
  stop();
  release();
}

void Run::stop() {
  const Shield shield;
  Lock lock(mutex_);
  stopping_ = true;
  if (executors_ != nullptr) executors_->cancel();
  changed_.wait(lock, [&] { return executors_ == nullptr; });
  if (!ended_ && has_messages()) halt(Status::cancelled);
  ended_ = true;
  changed_.notify_all();
  lock.unlock();
  if (loop_) loop_->join();
}

void Run::release() {
  const Lock lock(mutex_);
  if (!std::exchange(released_, true)) workflow_.unregister_run();
}

bool Run::has_messages() const { return !from_outside_.empty() || any_waiting(inboxes_); }

bool Run::can_step() const {
  return !stopping_ && !ended_ && executors_ == nullptr && has_messages();
}

void Run::superstep(Lock& lock) {
  steps_since_input_ = from_outside_.empty() ? steps_since_input_ + 1 : 1;
  for (auto& [executor, message] : from_outside_) inboxes_[executor].push_back(std::move(message));
  from_outside_.clear();
  publish({Kind::step_started, ++step_});

  TaskGroup executors;
  executors_ = &executors;
  // When heddle unwinds a failed run, the barrier is never reached.
  const OnExit forget([&] {
    if (executors_ == &executors) executors_ = nullptr;
  });
  for (std::size_t index = 0; index < inboxes_.size(); ++index) {
    if (inboxes_[index].empty()) continue;
    executors.spawn(graph_.executors[index].name, [this, index] { work(index); });
  }
  changed_.notify_all();
  lock.unlock();
  try {
    executors.join();
  } catch (...) {
    lock.lock();
    barrier(true);
    throw;
  }
  lock.lock();
  barrier(stopping_);
}

void Run::work(std::size_t executor) {
  ExecutorContext context(*this, executor);
  std::deque<Message>& inbox = inboxes_[executor];
  try {
    for (; !inbox.empty(); inbox.pop_front()) {
      cancellation_point();
      context.emit(Kind::invoked);
      handler_of(executor)(inbox.front(), context);
      context.emit(Kind::completed);
    }
  } catch (const std::exception& error) {
    // Caught here, since the task group would cancel the other executors.
    executor_states_[executor].error =
        fmt::format("{} failed: {}", graph_.executors[executor].name, error.what());
  }
}

void Run::emit(std::size_t executor, RunEvent event) {
  if (batches_events()) {
    executor_states_[executor].batch.push_back(std::move(event));
    return;
  }
  const Lock lock(mutex_);
  publish(std::move(event));
  changed_.notify_all();
}

void Run::barrier(bool interrupted) {
  executors_ = nullptr;
  // Whoever wakes needs the lock, and so sees all that follows.
  changed_.notify_all();
  std::vector<std::string> errors;
  for (ExecutorState& executor_state : executor_states_) {
    for (RunEvent& event : executor_state.batch) publish(std::move(event));
    executor_state.batch.clear();
    if (executor_state.error) errors.push_back(*executor_state.error);
  }
  if (interrupted) return halt(Status::cancelled);

  publish({Kind::step_completed, step_});
  state_.commit(errors);
  router_->deliver(inboxes_);
  const std::size_t limit = workflow_.config_.max_supersteps;
  if (errors.empty() && steps_since_input_ >= limit && any_waiting(inboxes_)) {
    errors.push_back(fmt::format("messages remain after {} supersteps", limit));
  }
  for (const std::string& error : errors) publish({Kind::error, step_, {}, error});
  if (!errors.empty()) return halt(Status::failed);
  if (!has_messages()) halt(idle_status());
}

void Run::halt(Status status) {
  last_halt_ = status;
  ended_ = status == Status::failed || status == Status::cancelled;
  publish({.kind = Kind::halted, .step = step_, .status = status});
}

Status Run::idle_status() const {
  return open_requests_.empty() ? Status::idle : Status::pending_requests;
}

Handler& Run::handler_of(std::size_t executor) {
  Handler& own = executor_states_[executor].own_handler;
  return own ? own : graph_.executors[executor].handler;
}

void Run::post(std::size_t sender, const Value& value) {
  router_->post(graph_.executors[sender].name, value);
}

void Run::publish(RunEvent event) { channel_.push_back(std::move(event)); }

}  // namespace heddle::model::workflow
