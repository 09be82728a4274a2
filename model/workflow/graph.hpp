// What a workflow is made of: executors, and the edges between them.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <heddle/value.hpp>
#include <stdexcept>
#include <string>
#include <vector>

namespace heddle::model::workflow {

struct Message {
  enum class Kind : std::uint8_t {
    input,
    response,
    sent,
    gathered,  ///< A list from a fan-in: by source as the edge names them, then in the order sent.
  };
  Kind kind;
  Value value;
  std::string request{};  ///< What a response answers.
};

/// What an executor can do while it handles a message.
class Context {
 public:
  virtual ~Context() = default;

  /// Sends `value` along every edge that leaves this executor. It arrives in the next superstep.
  virtual void send(const Value& value) = 0;
  virtual void output(const Value& value) = 0;
  /// Returns the request's id at once. The response comes to this executor as a later message.
  virtual std::string request(const Value& question) = 0;
  /// State that the executors of one run share. A key that nobody wrote reads as null.
  virtual Value read(const std::string& key) = 0;
  virtual void write(const std::string& key, const Value& value) = 0;

  /// The number of the workflow's run, from 1.
  [[nodiscard]] virtual std::size_t run() const = 0;
  /// The number of the superstep within that run, from 1.
  [[nodiscard]] virtual std::size_t superstep() const = 0;
};

/// An executor's code. It may block, and a `std::exception` from it fails the workflow's run.
using Handler = std::function<void(const Message&, Context&)>;

enum class Sharing : std::uint8_t {
  exclusive,  ///< One handler, for one run at a time.
  shareable,  ///< One handler, which several runs may call at once.
  per_run,    ///< Each run has its own copy of the handler, and so of what it captured by value.
};

struct Executor {
  std::string name;
  Handler handler;
  Sharing sharing = Sharing::exclusive;
};

/// Several targets make a fan-out, and several sources a fan-in.
struct Edge {
  std::vector<std::string> from;
  std::vector<std::string> to;
  std::function<bool(const Value&)> when{};  ///< Must depend on the value alone.
};

struct Graph {
  /// Input goes to the first executor. Their order is also the order of a lockstep batch.
  std::vector<Executor> executors;
  std::vector<Edge> edges{};

  /// The index of the executor with this name, or `executors.size()` if there is none.
  [[nodiscard]] std::size_t index_of(const std::string& name) const {
    return std::ranges::find(executors, name, &Executor::name) - executors.begin();
  }

  /// Throws `std::invalid_argument` for a graph that cannot run.
  void validate() const {
    if (executors.empty()) throw std::invalid_argument("the graph has no executors");
    for (std::size_t index = 0; index < executors.size(); ++index) {
      const std::string& name = executors[index].name;
      if (index_of(name) != index) throw std::invalid_argument("two executors are named " + name);
      if (!executors[index].handler) throw std::invalid_argument(name + " has no handler");
    }
    for (const Edge& edge : edges) {
      validate_end(edge.from, "from");
      validate_end(edge.to, "to");
    }
  }

 private:
  void validate_end(const std::vector<std::string>& names, const char* end) const {
    const auto refuse = [&](const std::string& what) {
      throw std::invalid_argument(std::string("an edge leads ") + end + ' ' + what);
    };
    if (names.empty()) refuse("nowhere");
    for (const std::string& name : names) {
      if (index_of(name) == executors.size()) refuse(name + ", which is not an executor");
      if (std::ranges::count(names, name) > 1) refuse(name + " twice");
    }
  }
};

}  // namespace heddle::model::workflow
