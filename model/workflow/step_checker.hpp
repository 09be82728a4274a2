#pragma once

#include <cstddef>
#include <deque>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "workflow/event.hpp"
#include "workflow/graph.hpp"

namespace heddle::model::workflow {

/// Checks the supersteps of one run. From what the executors were seen to do, it works out what
/// each must be given next, what it must read, and where the run must halt. None of that depends on
/// the mode or the schedule.
class StepChecker {
 public:
  StepChecker(const Graph& graph, std::size_t max_supersteps)
      : graph_(graph), max_supersteps_(max_supersteps), on_edge_(graph.edges.size()) {}

  void accepted(const Message& message) { from_outside_.insert(label(message)); }
  void began(std::size_t step, const std::string& executor, const Message& message);
  void ended(const std::string& executor) { busy_.erase(executor); }
  void threw(const std::string& executor) { failed_executors_.insert(executor); }
  void asked() { ++open_requests_; }
  void sent(const std::string& executor, const Value& value);
  void wrote(const std::string& executor, const std::string& key, const Value& value);
  void read(const std::string& executor, const std::string& key, const Value& value) const;

  /// The status that the run must have after `step`, which has ended.
  Status status_after(std::size_t step);

  [[nodiscard]] const std::set<std::string>& busy() const { return busy_; }
  [[nodiscard]] bool has_unhandled_input() const { return !from_outside_.empty(); }

 private:
  struct Sent {
    std::string sender;
    Value value;
  };
  struct Write {
    std::size_t step;
    std::string executor;
    Value value;
  };

  static std::string label(const Message& message);
  void check_delivery(const std::string& executor, const Message& message);
  void close_step();
  void route(const Edge& edge, std::vector<Sent>& waiting);

  const Graph& graph_;
  std::size_t max_supersteps_;
  std::size_t step_ = 0;
  std::size_t last_input_step_ = 0;
  std::size_t open_requests_ = 0;
  bool write_conflict_ = false;
  std::set<std::string> busy_;
  std::set<std::string> failed_executors_;
  std::multiset<std::string> from_outside_;
  std::vector<std::vector<Sent>> on_edge_;
  std::map<std::string, std::deque<Message>> due_;
  std::map<std::string, std::vector<Write>> writes_;
  std::vector<Status> after_step_{Status::idle};
};

}  // namespace heddle::model::workflow
