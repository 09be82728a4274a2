#include "workflow/step_checker.hpp"

#include <algorithm>
#include <heddle/require.hpp>

namespace heddle::model::workflow {
namespace {

/// Only a fan-in's result can be made to vary between modes while every message stays on time.
const char* property_of(const Message& message) {
  return message.kind == Message::Kind::gathered ? "modes_agree" : "superstep_barrier";
}

}  // namespace

std::string StepChecker::label(const Message& message) {
  return message.request + ' ' + message.value.text();
}

void StepChecker::began(std::size_t step, const std::string& executor, const Message& message) {
  if (step != step_) {
    require(step == step_ + 1 && busy_.empty(), "superstep_barrier",
            "{} began in step {} while step {} was under way", executor, step, step_);
    require(status_after(step_) != Status::failed, "halt_status",
            "{} began in step {}, after the run had to fail", executor, step);
    step_ = step;
  }
  require(after_step_.size() <= step, "superstep_barrier", "{} began in step {} after its barrier",
          executor, step);
  require(busy_.insert(executor).second, "superstep_barrier", "{} handles two messages at once",
          executor);
  check_delivery(executor, message);
}

void StepChecker::check_delivery(const std::string& executor, const Message& message) {
  if (message.kind == Message::Kind::input || message.kind == Message::Kind::response) {
    require(!from_outside_.extract(label(message)).empty(), "superstep_barrier",
            "{} was given {}, which nobody sent from outside", executor, message.value.text());
    last_input_step_ = step_;
    if (message.kind == Message::Kind::response) --open_requests_;
    return;
  }
  std::deque<Message>& due = due_[executor];
  if (due.empty()) {
    require(false, property_of(message), "{} was given {} in step {}, before it was due", executor,
            message.value.text(), step_);
    return;
  }
  const std::string given = message.value.text();
  const std::string expected = due.front().value.text();
  require(given == expected, property_of(due.front()),
          "{} was given {} in step {}, but in every mode it must be given {}", executor, given,
          step_, expected);
  due.pop_front();
}

void StepChecker::sent(const std::string& executor, const Value& value) {
  for (std::size_t index = 0; index < on_edge_.size(); ++index) {
    const Edge& edge = graph_.edges[index];
    if (std::ranges::count(edge.from, executor) != 0 && (!edge.when || edge.when(value))) {
      on_edge_[index].push_back({executor, value});
    }
  }
}

void StepChecker::wrote(const std::string& executor, const std::string& key, const Value& value) {
  std::vector<Write>& log = writes_[key];
  if (!log.empty() && log.back().step == step_ && log.back().executor != executor) {
    write_conflict_ = true;
  }
  log.push_back({step_, executor, value});
}

void StepChecker::read(const std::string& executor, const std::string& key,
                       const Value& value) const {
  Value expected;
  if (const auto log = writes_.find(key); log != writes_.end()) {
    const auto visible = std::find_if(
        log->second.rbegin(), log->second.rend(),
        [&](const Write& write) { return write.step < step_ || write.executor == executor; });
    if (visible != log->second.rend()) expected = visible->value;
  }
  require(value.text() == expected.text(), "superstep_barrier",
          "{} read {} as {} in step {}, but must see {}", executor, key, value.text(), step_,
          expected.text());
}

Status StepChecker::status_after(std::size_t step) {
  if (step == step_ && after_step_.size() <= step) close_step();
  return step < after_step_.size() ? after_step_[step] : Status::running;
}

void StepChecker::close_step() {
  for (const auto& [executor, left] : due_) {
    if (left.empty() || failed_executors_.contains(executor)) continue;
    require(false, property_of(left.front()), "step {} ended, and {} was never given {}", step_,
            executor, left.front().value.text());
  }
  due_.clear();
  for (std::size_t index = 0; index < on_edge_.size(); ++index) {
    route(graph_.edges[index], on_edge_[index]);
  }

  Status status = open_requests_ == 0 ? Status::idle : Status::pending_requests;
  if (!due_.empty()) {
    status = step_ - last_input_step_ + 1 < max_supersteps_ ? Status::running : Status::failed;
  }
  if (write_conflict_ || !failed_executors_.empty()) status = Status::failed;
  after_step_.resize(step_ + 1, status);
}

void StepChecker::route(const Edge& edge, std::vector<Sent>& waiting) {
  Value::List values;
  for (const std::string& source : edge.from) {
    const std::size_t before = values.size();
    for (const Sent& item : waiting) {
      if (item.sender == source) values.push_back(item.value);
    }
    if (values.size() == before) return;
  }
  waiting.clear();
  for (const std::string& target : edge.to) {
    if (edge.from.size() > 1) {
      due_[target].push_back({Message::Kind::gathered, values});
    } else {
      for (const Value& value : values) due_[target].push_back({Message::Kind::sent, value});
    }
  }
}

}  // namespace heddle::model::workflow
