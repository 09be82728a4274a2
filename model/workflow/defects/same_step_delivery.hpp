#pragma once

#include "workflow/run.hpp"

namespace heddle::model::workflow {

class SameStepDelivery final : public Run {
 public:
  using Run::Run;

 private:
  // A shortcut past the barrier, for a target that is at work anyway.
  void post(std::size_t sender, const Value& value) override {
    for (const Edge& edge : graph_.edges) {
      if (edge.when || edge.from != std::vector{graph_.executors[sender].name}) continue;
      auto& inbox = inboxes_[graph_.index_of(edge.to.front())];
      if (!inbox.empty()) return inbox.push_back({Message::Kind::sent, value});
    }
    Run::post(sender, value);
  }
};

}  // namespace heddle::model::workflow
