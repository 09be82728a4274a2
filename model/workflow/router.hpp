#pragma once

#include <algorithm>
#include <cstddef>
#include <deque>
#include <vector>

#include "workflow/graph.hpp"

namespace heddle::model::workflow {

/// One inbox for each executor, in the graph's order.
using Inboxes = std::vector<std::deque<Message>>;

/// Holds what a run's executors send until the barrier. Each source has a slot of its own on each
/// edge, so senders need no lock and the order of delivery does not depend on the schedule.
class Router {
 public:
  explicit Router(const Graph& graph) : graph_(graph) {
    for (const Edge& edge : graph.edges) held_.emplace_back(edge.from.size());
  }
  virtual ~Router() = default;

  void post(const std::string& sender, const Value& value) {
    for (std::size_t index = 0; index < held_.size(); ++index) {
      const Edge& edge = graph_.edges[index];
      const auto source = std::ranges::find(edge.from, sender);
      if (source == edge.from.end() || (edge.when && !edge.when(value))) continue;
      hold(index, source - edge.from.begin(), value);
    }
  }

  void deliver(Inboxes& inboxes) {
    for (std::size_t index = 0; index < held_.size(); ++index) {
      for (const Message& message : release(index)) {
        for (const std::string& target : graph_.edges[index].to) {
          inboxes[graph_.index_of(target)].push_back(message);
        }
      }
    }
  }

 protected:
  virtual void hold(std::size_t edge, std::size_t source, const Value& value) {
    held_[edge][source].push_back(value);
  }

  /// Empties the edge, if every source has sent.
  virtual std::vector<Message> release(std::size_t edge) {
    std::vector<Value::List>& slots = held_[edge];
    if (std::ranges::any_of(slots, [](const Value::List& slot) { return slot.empty(); })) return {};
    Value::List values;
    for (Value::List& slot : slots) {
      values.insert(values.end(), slot.begin(), slot.end());
      slot.clear();
    }
    if (slots.size() > 1) return {{Message::Kind::gathered, std::move(values)}};
    std::vector<Message> messages;
    for (Value& value : values) messages.push_back({Message::Kind::sent, std::move(value)});
    return messages;
  }

 private:
  const Graph& graph_;
  std::vector<std::vector<Value::List>> held_;
};

}  // namespace heddle::model::workflow
