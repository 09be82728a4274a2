#pragma once

#include <fmt/format.h>

#include <cstddef>
#include <map>
#include <string>
#include <vector>

#include "workflow/graph.hpp"

namespace heddle::model::workflow {

/// A run's keys and values. Within a superstep an executor changes only its own draft, so there is
/// no lock.
class SharedState {
 public:
  explicit SharedState(const Graph& graph) : graph_(graph), drafts_(graph.executors.size()) {}

  [[nodiscard]] Value read(std::size_t executor, const std::string& key) const {
    for (const Entries* entries : {&drafts_[executor], &committed_}) {
      if (const auto entry = entries->find(key); entry != entries->end()) return entry->second;
    }
    return {};
  }

  void write(std::size_t executor, const std::string& key, const Value& value) {
    drafts_[executor][key] = value;
  }

  /// Publishes the drafts, and adds an error for each key that has a second writer.
  void commit(std::vector<std::string>& errors) {
    std::map<std::string, std::string> writers;
    for (std::size_t executor = 0; executor < drafts_.size(); ++executor) {
      const std::string& name = graph_.executors[executor].name;
      for (auto& [key, value] : drafts_[executor]) {
        if (const auto [first, alone] = writers.emplace(key, name); !alone) {
          errors.push_back(
              fmt::format("{} and {} both wrote {} in one superstep", first->second, name, key));
        }
        committed_[key] = std::move(value);
      }
      drafts_[executor].clear();
    }
  }

 private:
  using Entries = std::map<std::string, Value>;

  const Graph& graph_;
  std::vector<Entries> drafts_;
  Entries committed_;
};

}  // namespace heddle::model::workflow
