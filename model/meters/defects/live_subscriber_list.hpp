#pragma once

#include "meters/stream.hpp"

namespace heddle::model {

class LiveSubscriberList final : public Stream {
 public:
  using Stream::Stream;

 private:
  Errors dispatch(const Message& message) override {
    Errors errors;
    for (std::size_t index = 0; index < subscribers_.size(); ++index) {
      deliver(Subscriber(subscribers_[index]), message, errors);
    }
    return errors;
  }
};

}  // namespace heddle::model
