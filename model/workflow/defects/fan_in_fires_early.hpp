#pragma once

#include <map>
#include <utility>
#include <vector>

#include "workflow/router.hpp"

namespace heddle::model::workflow {

class FanInFiresEarly final : public Router {
 public:
  using Router::Router;

 private:
  // Fires at a send and not at the barrier, so what is gathered depends on the schedule.
  void hold(std::size_t edge, std::size_t source, const Value& value) override {
    Router::hold(edge, source, value);
    for (Message& message : Router::release(edge)) fired_[edge].push_back(std::move(message));
  }

  std::vector<Message> release(std::size_t edge) override {
    return std::exchange(fired_[edge], {});
  }

  std::map<std::size_t, std::vector<Message>> fired_;
};

}  // namespace heddle::model::workflow
